format: 1
name: NVIDIA A100-SXM4-80GB
source: >-
  OpenXLA's description of the card. The memory's clock is inferred from its 2039 GB/s, and the
  limit on blocks is the architecture's.
compute_capability: 80
multiprocessors: 108
clock_mhz: 1410
memory_clock_mhz: 1593
memory_bus_bits: 5120
memory_mib: 81157
l2_kib: 40960
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 166912
timing:  # written by scripts/fit_times
  batched_product_fp32: {rows: 2487, range: [0.85, 1.46], borrowed_range: [0.44, 2.21],
    launch_us: 2.53, memory_share: 0.193, l2_share: 0.0529, write_cost: 0.0192, compute_share: 1.0,
    throttling: 0.00286, tail_share: 0.165, ramp_steps: 10.1, setup_cycles: 173.0,
    load_cycles: 0.0113, wait_cycles: 81.4, split_us: 2.58, pass_share: 0.15}
  conv_fp32: {rows: 4787, range: [0.83, 2.5], borrowed_range: [0.64, 2.5], launch_us: 2.52,
    memory_share: 0.467, l2_share: 0.148, write_cost: 1.14, compute_share: 0.691,
    throttling: 0.0306, tail_share: 1.0, ramp_steps: 1.1, setup_cycles: 6.22, load_cycles: 0.0462,
    wait_cycles: 81.9, split_us: 136.0, pass_share: 0.585}
  decode_attention: {rows: 3315, range: [0.6, 1.98], borrowed_range: [0.4, 3.03], launch_us: 10.8,
    memory_share: 0.584, l2_share: 0.344, write_cost: 0.797, compute_share: 1.0,
    throttling: 0.00961, tail_share: 0.259, ramp_steps: 60.5, setup_cycles: 4150.0,
    load_cycles: 0.0272, wait_cycles: 39.6, split_us: 8.63, pass_share: 1.0, score_cycles: 0.0142}
  decoder_map: {rows: 11043, range: [0.79, 1.41], borrowed_range: [0.74, 1.48], launch_us: 3.2,
    memory_share: 0.487, l2_share: 0.151}
  map: {rows: 662, range: [0.99, 1.16], borrowed_range: [0.73, 1.26], launch_us: 2.43,
    memory_share: 0.869, l2_share: 0.15}
  norm: {rows: 81, range: [0.92, 1.66], borrowed_range: [0.86, 1.66], launch_us: 2.54,
    memory_share: 0.82, l2_share: 0.15, resident_rows: 25.2}
  prefill_attention: {rows: 3787, range: [0.65, 1.51], borrowed_range: [0.47, 1.94],
    launch_us: 10.2, memory_share: 0.299, l2_share: 0.369, write_cost: 0.0183, compute_share: 1.0,
    throttling: 0.0209, tail_share: 0.637, ramp_steps: 15.3, setup_cycles: 3120.0,
    load_cycles: 0.0776, wait_cycles: 36.7, split_us: 2.61, pass_share: 0.328, score_cycles: 0.0081}
  product: {rows: 6000, range: [0.87, 1.28], borrowed_range: [0.67, 1.51], launch_us: 3.01,
    memory_share: 0.783, l2_share: 0.0478, write_cost: 1.16, compute_share: 1.0, throttling: 0.147,
    tail_share: 0.949, ramp_steps: 146.0, setup_cycles: 483.0, load_cycles: 0.02, wait_cycles: 1.85,
    split_us: 2.3, pass_share: 1.0, bias_us: 1.5}
  product_fp32: {rows: 1040, range: [0.95, 1.24], borrowed_range: [0.5, 2.92], launch_us: 2.54,
    memory_share: 0.85, l2_share: 0.15, write_cost: 0.998, compute_share: 1.0, throttling: 0.0799,
    tail_share: 0.566, ramp_steps: 2.27, setup_cycles: 272.0, load_cycles: 0.103, wait_cycles: 1.9,
    split_us: 2.53, pass_share: 0.0147}
  softmax: {rows: 81, range: [0.89, 1.47], borrowed_range: [0.87, 1.47], launch_us: 2.48,
    memory_share: 0.773, l2_share: 0.15, resident_rows: 8.62}
