format: 1
name: Tesla V100-SXM2-16GB
source: >-
  NVIDIA's data sheet, as PyTorch Lightning's throughput.py quotes it, gives the 15.7 TFLOP/s in
  fp32 that these figures come to. The other figures have not been checked against a card or a
  document.
compute_capability: 70
multiprocessors: 80
clock_mhz: 1530
memory_clock_mhz: 877
memory_bus_bits: 4096
memory_mib: 16384
l2_kib: 6144
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 98304
