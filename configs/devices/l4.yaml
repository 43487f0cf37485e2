format: 1
name: NVIDIA L4
source: >-
  The published output of CUDA's deviceQuery on an L4, but for the last two limits. NVIDIA's data
  sheet, as PyTorch Lightning's throughput.py quotes it, gives the 30.3 TFLOP/s in fp32 that these
  figures come to.
compute_capability: 89
multiprocessors: 58
clock_mhz: 2040
memory_clock_mhz: 6251
memory_bus_bits: 192
memory_mib: 22518
l2_kib: 49152
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
