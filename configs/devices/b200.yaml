format: 1
name: NVIDIA B200
source: >-
  OpenXLA's description of the card, b200.txtpb, which comes to 74 TFLOP/s in fp32 and 7672 GB/s.
  The limits are those of the CUDA C++ Programming Guide, "Compute Capabilities".
compute_capability: 100
multiprocessors: 148
clock_mhz: 1965
memory_clock_mhz: 3996
memory_bus_bits: 7680
memory_mib: 182633
l2_kib: 129536
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 232448
