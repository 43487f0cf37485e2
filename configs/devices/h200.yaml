format: 1
name: NVIDIA H200
source: >-
  An H100's multiprocessors. The memory's size and clock and the size of L2 are as nvidia-smi and
  PyTorch report them for an H200, and the bus is inferred from its published 4.8 TB/s.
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
timing:  # written by scripts/fit_times
  norm: {rows: 13, range: [0.76, 1.25], borrowed_range: [0.76, 1.28], launch_us: 2.62,
    memory_share: 0.825, l2_share: 0.137, resident_rows: 9.38}
