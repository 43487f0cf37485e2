# Each kind of group that the formats of weights take beside their usual one.
layers:
  - {name: int8_groups, op: dense, input: [24, 256], channels: 128, weights: int8, group_size: 64}
  - {name: int8_tensor, op: dense, input: [24, 256], channels: 128, weights: int8, group_size: tensor}
  - {name: int4_groups, op: dense, input: [24, 256], channels: 128, weights: int4, group_size: 32}
  - {name: int4_channel, op: dense, input: [24, 256], channels: 128, weights: int4, group_size: channel}
  - {name: fp8_channel, op: dense, input: [24, 256], channels: 128, bias: true, weights: fp8, group_size: channel}
  - {name: fp8_blocks, op: dense, input: [24, 384], channels: 256, weights: fp8, group_size: [128, 128]}
  - {name: fp8_blocks_one_row, op: dense, input: [1, 256], channels: 192, weights: fp8, group_size: [128, 128]}
