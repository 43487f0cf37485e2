format: 1
name: NVIDIA H100 80GB HBM3
source: >-
  Read from the card by layer_bench doctor. NVIDIA's data sheet, as PyTorch Lightning's
  throughput.py quotes it, gives the 66.9 TFLOP/s in fp32 that these figures come to.
compute_capability: 90
multiprocessors: 132
clock_mhz: 1980
memory_clock_mhz: 2619
memory_bus_bits: 5120
memory_mib: 81079
l2_kib: 51200
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 232448
