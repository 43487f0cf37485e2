# Each kind of scales and of output that an 8-bit product takes, for --dtype int8,fp8.
layers:
  - {name: usual, op: dense, input: [24, 256], channels: 128, bias: true}
  - {name: odd, op: dense, input: [3, 66], channels: 30, bias: true}
  - {name: one_row, op: dense, input: [1, 256], channels: 128}
  - {name: tensor, op: dense, input: [24, 256], channels: 128, scales: tensor}
  - {name: channel, op: dense, input: [24, 256], channels: 128, bias: true, scales: channel}
  - {name: to_fp16, op: dense, input: [24, 256], channels: 128, bias: true, output_dtype: fp16}
  - {name: to_fp32, op: dense, input: [24, 256], channels: 128, bias: true, output_dtype: fp32}
  - {name: row, op: dense, input: [2, 12, 256], channels: 128, bias: true, scales: row, output_dtype: bf16}
  - {name: sums, op: dense, input: [24, 256], channels: 128, output_dtype: int32, dtype: int8}
  - {name: conv_sums, op: conv, input: [2, 16, 9, 9], channels: 32, kernel: 1, bias: false, output_dtype: int32, dtype: int8}
  - {name: batched, op: matmul, input: [[3, 24, 64], [3, 32, 64]], transpose_b: true}
  - {name: relaid, op: matmul, input: [[3, 64, 24], [3, 64, 32]], transpose_a: true}
  - {name: row_matmul, op: matmul, input: [[3, 8, 64], [64, 32]], scales: row, output_dtype: fp32}
