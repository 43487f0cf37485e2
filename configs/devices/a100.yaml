format: 1
name: NVIDIA A100-SXM4-40GB
source: >-
  NVIDIA's A100 Tensor Core GPU Architecture whitepaper, which gives 19.5 TFLOP/s in fp32 and 1555 GB/s.
  The limits are those of the CUDA C++ Programming Guide, "Compute Capabilities".
compute_capability: 80
multiprocessors: 108
clock_mhz: 1410
memory_clock_mhz: 1215
memory_bus_bits: 5120
memory_mib: 40960
l2_kib: 40960
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 166912
