format: 1
name: NVIDIA B300 SXM6 AC
source: >-
  OpenXLA's description of the card. The bus is inferred from its 7672 GB/s.
compute_capability: 103
multiprocessors: 148
clock_mhz: 2032
memory_clock_mhz: 3996
memory_bus_bits: 7680
memory_mib: 274101
l2_kib: 129536
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 232448
timing:  # written by scripts/fit_times
  norm: {rows: 13, range: [0.86, 1.36], borrowed_range: [0.86, 1.36], launch_us: 2.93,
    memory_share: 0.891, l2_share: 0.142, resident_rows: 15.8}
