format: 1
name: NVIDIA L40S
source: >-
  The published output of CUDA's deviceQuery on an L40S, but for the last three limits, which are
  the architecture's.
compute_capability: 89
multiprocessors: 142
clock_mhz: 2520
memory_clock_mhz: 9001
memory_bus_bits: 384
memory_mib: 45373
l2_kib: 98304
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
