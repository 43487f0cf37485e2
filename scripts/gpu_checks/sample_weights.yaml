# Products for each format of --weights.
layers:
  - {name: usual, op: dense, input: [24, 256], channels: 128}
  - {name: one_row, op: dense, input: [1, 256], channels: 128, bias: true}
  - {name: many_rows, op: dense, input: [2, 70, 384], channels: 160, bias: true}
  - {name: odd, op: dense, input: [3, 66], channels: 30}
  - {name: matmul, op: matmul, input: [[3, 8, 128], [128, 32]]}
  - {name: to_fp32, op: dense, input: [24, 256], channels: 128, output_dtype: fp32}
  - {name: experts, op: grouped_dense, input: [12, 128], channels: 64, experts: 8, top_k: 2, bias: true}
