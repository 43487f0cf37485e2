format: 1
name: Tesla T4
source: >-
  NVIDIA's data sheet, as PyTorch Lightning's throughput.py quotes it, gives the 8.1 TFLOP/s in
  fp32 that these figures come to. The other figures have not been checked against a card or a
  document.
compute_capability: 75
multiprocessors: 40
clock_mhz: 1590
memory_clock_mhz: 5001
memory_bus_bits: 256
memory_mib: 15360
l2_kib: 4096
threads_per_multiprocessor: 1024
blocks_per_multiprocessor: 16
shared_bytes_per_block: 65536
