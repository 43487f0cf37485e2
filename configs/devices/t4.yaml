format: 1
name: Tesla T4
source: >-
  NVIDIA's data sheet, as PyTorch Lightning's throughput.py quotes it, gives the 8.1 TFLOP/s in
  fp32 that these figures come to. The other figures have not been checked against a card or a
  document.
compute_capability: 75
multiprocessors: 40
clock_mhz: 1590
memory_clock_mhz: 5001
memory_bus_bits: 256
memory_mib: 15360
l2_kib: 4096
threads_per_multiprocessor: 1024
blocks_per_multiprocessor: 16
shared_bytes_per_block: 65536
timing:  # written by scripts/fit_times
  batched_product_fp32: {rows: 1976, range: [0.62, 1.8], borrowed_range: [0.44, 2.21],
    launch_us: 2.53, memory_share: 0.598, l2_share: 0.15, write_cost: 0.752, compute_share: 1.0,
    throttling: 1.09, tail_share: 0.22, ramp_steps: 1.57, setup_cycles: 85.3, load_cycles: 0.0606,
    wait_cycles: 1.51, split_us: 2.5, pass_share: 0.8}
  conv: {rows: 76, range: [0.38, 1.98], borrowed_range: [0.19, 2.37], launch_us: 36.9,
    memory_share: 0.866, l2_share: 0.151, write_cost: 1.08, compute_share: 0.323,
    throttling: 0.0825, tail_share: 0.324, ramp_steps: 128.0, setup_cycles: 293.0,
    load_cycles: 0.192, wait_cycles: 1.72, split_us: 2.66, pass_share: 0.0913}
  conv_fp32: {rows: 5115, range: [0.83, 1.91], borrowed_range: [0.64, 2.4], launch_us: 33.7,
    memory_share: 0.568, l2_share: 0.737, write_cost: 1.16, compute_share: 0.582,
    throttling: 0.0165, tail_share: 1.0, ramp_steps: 3.01, setup_cycles: 44.5, load_cycles: 0.0738,
    wait_cycles: 81.9, split_us: 136.0, pass_share: 0.702}
  depthwise_conv: {rows: 30, range: [0.6, 2.27], borrowed_range: [0.47, 2.69], launch_us: 11.0,
    memory_share: 0.406, l2_share: 0.137, compute_share: 0.293, setup_cycles: 305.0}
  map: {rows: 655, range: [0.97, 1.04], borrowed_range: [0.73, 1.26], launch_us: 2.51,
    memory_share: 0.751, l2_share: 0.15}
  norm: {rows: 75, range: [0.91, 1.19], borrowed_range: [0.86, 1.28], launch_us: 2.53,
    memory_share: 0.769, l2_share: 0.15, resident_rows: 17.6}
  product_fp32: {rows: 1040, range: [0.91, 1.34], borrowed_range: [0.5, 2.92], launch_us: 2.51,
    memory_share: 0.847, l2_share: 0.15, write_cost: 0.999, compute_share: 0.92, throttling: 0.842,
    tail_share: 0.559, ramp_steps: 3.37, setup_cycles: 291.0, load_cycles: 0.144, wait_cycles: 1.5,
    split_us: 2.51, pass_share: 1.0}
  softmax: {rows: 75, range: [0.87, 1.26], borrowed_range: [0.87, 1.32], launch_us: 2.51,
    memory_share: 0.706, l2_share: 0.15, resident_rows: 3.74}
