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
timing:  # written by scripts/fit_times
  batched_product_fp32: {rows: 2281, range: [0.85, 1.5], borrowed_range: [0.44, 2.21],
    launch_us: 2.54, memory_share: 0.222, l2_share: 0.0498, write_cost: 0.0204, compute_share: 1.0,
    throttling: 0.0473, tail_share: 0.257, ramp_steps: 14.2, setup_cycles: 234.0,
    load_cycles: 0.0203, wait_cycles: 81.9, split_us: 2.64, pass_share: 0.176}
  map: {rows: 708, range: [0.99, 1.11], borrowed_range: [0.73, 1.26], launch_us: 2.42,
    memory_share: 0.887, l2_share: 0.15}
  norm: {rows: 79, range: [0.91, 1.54], borrowed_range: [0.86, 1.54], launch_us: 2.54,
    memory_share: 0.876, l2_share: 0.15, resident_rows: 27.3}
  product_fp32: {rows: 1040, range: [0.94, 1.26], borrowed_range: [0.5, 2.92], launch_us: 2.53,
    memory_share: 0.852, l2_share: 0.15, write_cost: 0.996, compute_share: 0.93, throttling: 0.115,
    tail_share: 0.954, ramp_steps: 2.35, setup_cycles: 259.0, load_cycles: 0.0807,
    wait_cycles: 11.5, split_us: 2.51, pass_share: 0.0147}
  softmax: {rows: 79, range: [0.88, 1.45], borrowed_range: [0.87, 1.45], launch_us: 2.49,
    memory_share: 0.825, l2_share: 0.15, resident_rows: 9.43}
