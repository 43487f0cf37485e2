format: 1
name: NVIDIA H200
source: >-
  NVIDIA's H200 data sheet, which gives 67 TFLOP/s in fp32 and 4.8 TB/s.
  The limits are those of the CUDA C++ Programming Guide, "Compute Capabilities".
compute_capability: 90
multiprocessors: 132
clock_mhz: 1980
memory_clock_mhz: 3201
memory_bus_bits: 6016
memory_mib: 143771
l2_kib: 61440
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 232448
