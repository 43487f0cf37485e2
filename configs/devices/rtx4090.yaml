format: 1
name: NVIDIA GeForce RTX 4090
source: >-
  NVIDIA's data sheet, as PyTorch Lightning's throughput.py quotes it, gives the 82.6 TFLOP/s in
  fp32 that these figures come to. The other figures have not been checked against a card or a
  document.
compute_capability: 89
multiprocessors: 128
clock_mhz: 2520
memory_clock_mhz: 10501
memory_bus_bits: 384
memory_mib: 24564
l2_kib: 73728
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
