format: 1
name: NVIDIA L4
source: >-
  The published output of CUDA's deviceQuery on an L4, but for the last two limits. NVIDIA's data
  sheet, as PyTorch Lightning's throughput.py quotes it, gives the 30.3 TFLOP/s in fp32 that these
  figures come to.
compute_capability: 89
multiprocessors: 58
clock_mhz: 2040
memory_clock_mhz: 6251
memory_bus_bits: 192
memory_mib: 22518
l2_kib: 49152
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
timing:  # written by scripts/fit_times
  batched_product_fp32: {rows: 2092, range: [0.69, 1.93], borrowed_range: [0.44, 2.21],
    launch_us: 1.92, memory_share: 0.579, l2_share: 0.128, write_cost: 0.434, compute_share: 1.0,
    throttling: 2.62, tail_share: 0.2, ramp_steps: 19.1, setup_cycles: 47.0, load_cycles: 0.0229,
    wait_cycles: 1.47, split_us: 2.5, pass_share: 0.8}
  map: {rows: 677, range: [0.99, 1.02], borrowed_range: [0.73, 1.26], launch_us: 2.42,
    memory_share: 0.784, l2_share: 0.15}
  norm: {rows: 77, range: [0.91, 1.16], borrowed_range: [0.86, 1.28], launch_us: 2.45,
    memory_share: 0.792, l2_share: 0.151, resident_rows: 20.3}
  product_fp32: {rows: 1040, range: [0.85, 1.46], borrowed_range: [0.5, 2.92], launch_us: 2.52,
    memory_share: 0.852, l2_share: 0.148, write_cost: 0.948, compute_share: 0.337,
    throttling: 0.117, tail_share: 0.428, ramp_steps: 25.2, setup_cycles: 284.0,
    load_cycles: 0.0203, wait_cycles: 1.54, split_us: 2.51, pass_share: 0.81}
  softmax: {rows: 77, range: [0.91, 1.18], borrowed_range: [0.87, 1.32], launch_us: 2.42,
    memory_share: 0.791, l2_share: 0.151, resident_rows: 5.57}
