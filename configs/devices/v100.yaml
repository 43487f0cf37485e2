format: 1
name: Tesla V100-SXM2-16GB
source: >-
  NVIDIA's data sheet, as PyTorch Lightning's throughput.py quotes it, gives the 15.7 TFLOP/s in
  fp32 that these figures come to. The other figures have not been checked against a card or a
  document.
compute_capability: 70
multiprocessors: 80
clock_mhz: 1530
memory_clock_mhz: 877
memory_bus_bits: 4096
memory_mib: 16384
l2_kib: 6144
threads_per_multiprocessor: 2048
blocks_per_multiprocessor: 32
shared_bytes_per_block: 98304
timing:  # written by scripts/fit_times
  batched_product_fp32: {rows: 72, range: [0.62, 1.66], borrowed_range: [0.44, 2.21],
    launch_us: 2.53, memory_share: 0.619, l2_share: 0.15, write_cost: 0.432, compute_share: 1.0,
    throttling: 0.0805, tail_share: 0.52, ramp_steps: 6.22, setup_cycles: 93.2, load_cycles: 0.019,
    wait_cycles: 1.51, split_us: 2.5, pass_share: 0.8}
  conv: {rows: 76, range: [0.37, 1.96], borrowed_range: [0.19, 2.37], launch_us: 19.2,
    memory_share: 0.734, l2_share: 0.145, write_cost: 0.814, compute_share: 0.772, throttling: 0.1,
    tail_share: 0.519, ramp_steps: 135.0, setup_cycles: 274.0, load_cycles: 0.0124,
    wait_cycles: 44.0, split_us: 122.0, pass_share: 0.93}
  conv_fp32: {rows: 5104, range: [0.84, 2.27], borrowed_range: [0.64, 2.4], launch_us: 13.2,
    memory_share: 0.804, l2_share: 0.157, write_cost: 1.23, compute_share: 0.851,
    throttling: 0.0198, tail_share: 0.566, ramp_steps: 1.19, setup_cycles: 19.9,
    load_cycles: 0.0375, wait_cycles: 76.4, split_us: 97.6, pass_share: 0.476}
  depthwise_conv: {rows: 30, range: [0.62, 2.15], borrowed_range: [0.47, 2.69], launch_us: 7.09,
    memory_share: 0.948, l2_share: 0.157, compute_share: 0.0917, setup_cycles: 311.0}
  map: {rows: 654, range: [0.99, 1.09], borrowed_range: [0.73, 1.26], launch_us: 2.48,
    memory_share: 0.919, l2_share: 0.15}
  norm: {rows: 78, range: [0.92, 1.25], borrowed_range: [0.86, 1.28], launch_us: 2.54,
    memory_share: 0.904, l2_share: 0.15, resident_rows: 22.4}
  product_fp32: {rows: 1040, range: [0.96, 1.24], borrowed_range: [0.5, 2.92], launch_us: 2.53,
    memory_share: 0.84, l2_share: 0.15, write_cost: 1.0, compute_share: 1.0, throttling: 0.0254,
    tail_share: 0.637, ramp_steps: 3.97, setup_cycles: 284.0, load_cycles: 0.105, wait_cycles: 1.54,
    split_us: 2.52, pass_share: 1.0}
  softmax: {rows: 78, range: [0.78, 1.36], borrowed_range: [0.78, 1.36], launch_us: 2.36,
    memory_share: 0.697, l2_share: 0.15, resident_rows: 3.39}
