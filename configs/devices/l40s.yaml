format: 1
name: NVIDIA L40S
source: >-
  The published output of CUDA's deviceQuery on an L40S, but for the last three limits, which are
  the architecture's.
compute_capability: 89
multiprocessors: 142
clock_mhz: 2520
memory_clock_mhz: 9001
memory_bus_bits: 384
memory_mib: 45373
l2_kib: 98304
threads_per_multiprocessor: 1536
blocks_per_multiprocessor: 24
shared_bytes_per_block: 101376
timing:  # written by scripts/fit_times
  decode_attention: {rows: 6000, range: [0.57, 2.26], borrowed_range: [0.4, 3.03], launch_us: 5.03,
    memory_share: 0.831, l2_share: 0.742, write_cost: 1.19, compute_share: 0.704,
    throttling: 0.0873, tail_share: 0.283, ramp_steps: 7.44, setup_cycles: 658.0,
    load_cycles: 0.0251, wait_cycles: 3.55, split_us: 2.32, pass_share: 0.801, score_cycles: 0.0323}
  prefill_attention: {rows: 6000, range: [0.62, 1.64], borrowed_range: [0.47, 1.94], launch_us: 2.1,
    memory_share: 0.345, l2_share: 0.984, write_cost: 0.0183, compute_share: 0.778,
    throttling: 0.42, tail_share: 1.0, ramp_steps: 20.5, setup_cycles: 1960.0, load_cycles: 0.0843,
    wait_cycles: 64.9, split_us: 1.88, pass_share: 1.0, score_cycles: 0.00168}
  product: {rows: 6000, range: [0.86, 1.39], borrowed_range: [0.67, 1.51], launch_us: 2.15,
    memory_share: 0.798, l2_share: 0.173, write_cost: 0.614, compute_share: 0.754,
    throttling: 0.425, tail_share: 0.304, ramp_steps: 97.9, setup_cycles: 392.0,
    load_cycles: 0.0175, wait_cycles: 5.05, split_us: 1.16, pass_share: 0.884, bias_us: 1.5}
  product_fp8: {rows: 6000, range: [0.66, 1.61], borrowed_range: [0.52, 1.64], launch_us: 3.19,
    memory_share: 0.743, l2_share: 0.177, write_cost: 0.509, compute_share: 0.911, throttling: 1.04,
    tail_share: 0.284, ramp_steps: 295.0, setup_cycles: 1970.0, load_cycles: 0.0436,
    wait_cycles: 0.81, split_us: 87.2, pass_share: 0.672}
