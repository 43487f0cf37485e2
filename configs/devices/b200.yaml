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
timing:  # written by scripts/fit_times
  decode_attention: {rows: 6000, range: [0.58, 2.09], borrowed_range: [0.4, 3.03], launch_us: 7.76,
    memory_share: 0.956, l2_share: 0.616, write_cost: 0.863, compute_share: 1.0, throttling: 0.0227,
    tail_share: 0.386, ramp_steps: 488.0, setup_cycles: 1180.0, load_cycles: 0.00682,
    wait_cycles: 2.68, split_us: 1.14, pass_share: 0.294, score_cycles: 0.0499}
  grouped_product: {rows: 2619, range: [0.58, 2.58], borrowed_range: [0.44, 3.33], launch_us: 0.444,
    memory_share: 1.0, l2_share: 0.222, write_cost: 0.158, compute_share: 0.66, throttling: 0.03,
    tail_share: 0.722, ramp_steps: 421.0, setup_cycles: 1740.0, load_cycles: 0.00208,
    wait_cycles: 26.5, split_us: 8.09, pass_share: 0.0147}
  norm: {rows: 13, range: [0.81, 1.29], borrowed_range: [0.81, 1.29], launch_us: 2.94,
    memory_share: 0.87, l2_share: 0.143, resident_rows: 15.0}
  prefill_attention: {rows: 10992, range: [0.61, 1.81], borrowed_range: [0.47, 1.94],
    launch_us: 7.57, memory_share: 0.313, l2_share: 0.117, write_cost: 0.301, compute_share: 0.924,
    throttling: 0.0598, tail_share: 0.335, ramp_steps: 104.0, setup_cycles: 5110.0,
    load_cycles: 0.0164, wait_cycles: 9.77, split_us: 19.8, pass_share: 0.0764, score_cycles: 0.038}
  product: {rows: 6000, range: [0.87, 1.35], borrowed_range: [0.67, 1.51], launch_us: 2.03,
    memory_share: 0.919, l2_share: 0.00984, write_cost: 1.2, compute_share: 0.757,
    throttling: 0.214, tail_share: 0.0981, ramp_steps: 101.0, setup_cycles: 400.0,
    load_cycles: 0.00289, wait_cycles: 1.43, split_us: 2.81, pass_share: 0.424, bias_us: 1.5}
  product_fp4: {rows: 6000, range: [0.81, 1.66], borrowed_range: [0.76, 1.96], launch_us: 4.25,
    memory_share: 0.886, l2_share: 0.0664, write_cost: 1.45, compute_share: 0.611,
    throttling: 0.156, tail_share: 0.664, ramp_steps: 411.0, setup_cycles: 1180.0,
    load_cycles: 0.00552, wait_cycles: 0.957, split_us: 33.2, pass_share: 0.678}
  product_fp8: {rows: 6307, range: [0.66, 1.64], borrowed_range: [0.52, 1.64], launch_us: 5.95,
    memory_share: 0.955, l2_share: 0.0104, write_cost: 2.9, compute_share: 0.656, throttling: 0.403,
    tail_share: 0.09, ramp_steps: 91.4, setup_cycles: 272.0, load_cycles: 0.00541,
    wait_cycles: 0.854, split_us: 33.3, pass_share: 0.537}
  product_fp8_blocks: {rows: 5693, range: [0.57, 2.09], borrowed_range: [0.38, 2.94],
    launch_us: 14.1, memory_share: 0.697, l2_share: 0.0424, write_cost: 2.44, compute_share: 0.787,
    throttling: 0.282, tail_share: 0.344, ramp_steps: 51.0, setup_cycles: 276.0,
    load_cycles: 0.00186, wait_cycles: 0.931, split_us: 30.1, pass_share: 0.954}
