format: 1
name: NVIDIA A100-SXM4-80GB
source: >-
  OpenXLA's description of the card. The memory's clock is inferred from its 2039 GB/s, and the
  limit on blocks is the architecture's.
compute_capability: 80
multiprocessors: 108
clock_mhz: 1410
memory_clock_mhz: 1593
memory_bus_bits: 5120
memory_mib: 81157
l2_kib: 40960
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 166912
