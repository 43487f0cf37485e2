format: 1
name: NVIDIA GeForce RTX 5090
source: >-
  NVIDIA's published figures for the card: 104.8 TFLOP/s in fp32 and 1792 GB/s. The other figures
  have not been checked against a card.
compute_capability: 120
multiprocessors: 170
clock_mhz: 2407
memory_clock_mhz: 14001
memory_bus_bits: 512
memory_mib: 32607
l2_kib: 98304
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
