format: 1
name: NVIDIA A100-SXM4-40GB
source: >-
  NVIDIA's data sheet, as PyTorch Lightning's throughput.py quotes it, gives the 19.5 TFLOP/s in
  fp32 that these figures come to. The other figures have not been checked against a card or a
  document.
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
