format: 1
name: NVIDIA L4
source: >-
  NVIDIA's Ada GPU Architecture whitepaper, which gives 30.3 TFLOP/s in fp32 and 300 GB/s.
  The limits are those of the CUDA C++ Programming Guide, "Compute Capabilities".
compute_capability: 89
multiprocessors: 58
clock_mhz: 2040
memory_clock_mhz: 6251
memory_bus_bits: 192
memory_mib: 23034
l2_kib: 49152
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
