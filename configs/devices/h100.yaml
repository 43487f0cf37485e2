format: 1
name: NVIDIA H100 80GB HBM3
source: >-
  Read from the card by layer_bench doctor. NVIDIA's data sheet, as PyTorch Lightning's
  throughput.py quotes it, gives the 66.9 TFLOP/s in fp32 that these figures come to.
compute_capability: 90
multiprocessors: 132
clock_mhz: 1980
memory_clock_mhz: 2619
memory_bus_bits: 5120
memory_mib: 81079
l2_kib: 51200
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 232448
timing:  # written by scripts/fit_times
  batched_product_fp32: {rows: 2477, range: [0.95, 1.55], borrowed_range: [0.44, 2.21],
    launch_us: 2.43, memory_share: 1.0, l2_share: 0.16, write_cost: 1.46, compute_share: 0.851,
    throttling: 0.00481, tail_share: 1.0, ramp_steps: 35.2, setup_cycles: 278.0,
    load_cycles: 0.0728, wait_cycles: 22.8, split_us: 2.52, pass_share: 0.229}
  conv: {rows: 26, range: [0.37, 3.17], borrowed_range: [0.19, 3.17], launch_us: 2.02,
    memory_share: 0.715, l2_share: 0.219, write_cost: 3.14, compute_share: 0.998,
    throttling: 0.0952, tail_share: 0.495, ramp_steps: 31.1, setup_cycles: 283.0,
    load_cycles: 0.0252, wait_cycles: 2.5, split_us: 2.48, pass_share: 0.365}
  decode_attention: {rows: 6000, range: [0.59, 1.92], borrowed_range: [0.4, 3.03], launch_us: 7.92,
    memory_share: 0.894, l2_share: 0.65, write_cost: 2.92, compute_share: 0.916, throttling: 0.0151,
    tail_share: 1.0, ramp_steps: 152.0, setup_cycles: 3300.0, load_cycles: 0.0266,
    wait_cycles: 3.05, split_us: 2.1, pass_share: 0.984, score_cycles: 0.0276}
  decoder_map: {rows: 8029, range: [0.78, 1.41], borrowed_range: [0.74, 1.48], launch_us: 2.48,
    memory_share: 0.583, l2_share: 0.102}
  grouped_product: {rows: 2619, range: [0.59, 3.2], borrowed_range: [0.44, 3.33], launch_us: 10.4,
    memory_share: 0.906, l2_share: 0.166, write_cost: 2.77, compute_share: 0.997, throttling: 1.83,
    tail_share: 0.544, ramp_steps: 57.8, setup_cycles: 720.0, load_cycles: 0.0282,
    wait_cycles: 6.21, split_us: 1.35, pass_share: 0.0331}
  map: {rows: 64, range: [0.77, 1.29], borrowed_range: [0.73, 1.29], launch_us: 1.62,
    memory_share: 1.0, l2_share: 0.0526}
  prefill_attention: {rows: 10992, range: [0.62, 1.59], borrowed_range: [0.47, 1.94],
    launch_us: 9.59, memory_share: 0.317, l2_share: 0.418, write_cost: 0.046, compute_share: 0.904,
    throttling: 0.127, tail_share: 0.0962, ramp_steps: 64.2, setup_cycles: 5490.0,
    load_cycles: 0.0332, wait_cycles: 8.14, split_us: 8.17, pass_share: 1.0, score_cycles: 0.0313}
  product: {rows: 6016, range: [0.88, 1.2], borrowed_range: [0.67, 1.51], launch_us: 2.72,
    memory_share: 0.915, l2_share: 0.106, write_cost: 1.11, compute_share: 0.864, throttling: 0.264,
    tail_share: 0.312, ramp_steps: 119.0, setup_cycles: 313.0, load_cycles: 0.00156,
    wait_cycles: 1.68, split_us: 2.68, pass_share: 1.0, bias_us: 1.48}
  product_fp32: {rows: 1040, range: [0.94, 1.26], borrowed_range: [0.5, 2.92], launch_us: 2.53,
    memory_share: 0.84, l2_share: 0.15, write_cost: 1.0, compute_share: 0.851, throttling: 0.0231,
    tail_share: 0.947, ramp_steps: 38.1, setup_cycles: 298.0, load_cycles: 0.114, wait_cycles: 1.56,
    split_us: 2.48, pass_share: 0.0296}
  product_fp8: {rows: 6276, range: [0.66, 1.61], borrowed_range: [0.52, 1.64], launch_us: 3.81,
    memory_share: 0.846, l2_share: 0.0341, write_cost: 1.23, compute_share: 0.921,
    throttling: 0.369, tail_share: 0.592, ramp_steps: 249.0, setup_cycles: 278.0, load_cycles: 0.02,
    wait_cycles: 0.786, split_us: 6.51, pass_share: 0.524}
  product_fp8_blocks: {rows: 5724, range: [0.56, 2.06], borrowed_range: [0.38, 2.94],
    launch_us: 3.82, memory_share: 0.922, l2_share: 0.0687, write_cost: 1.12, compute_share: 0.797,
    throttling: 0.104, tail_share: 0.746, ramp_steps: 349.0, setup_cycles: 240.0,
    load_cycles: 0.0168, wait_cycles: 0.992, split_us: 52.4, pass_share: 0.958}
