format: 1
name: NVIDIA B200
source: >-
  Second-hand: the 74 TFLOP/s in fp32 and 7672 GB/s that OpenXLA's description of the card comes
  to. The other figures have not been checked against a card or a document.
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
