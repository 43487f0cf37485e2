# One large case of each of the project's own kernels that only streams memory.
layers:
  - {name: relu, op: relu, input: [16, 128, 112, 112]}
  - {name: bias, op: bias, input: [16, 128, 112, 112]}
  - {name: batchnorm, op: batchnorm, input: [16, 128, 112, 112]}
  - {name: sigmoid, op: sigmoid, input: [16, 128, 112, 112]}
  - {name: gelu, op: gelu, input: [16, 128, 112, 112]}
  - {name: layer_norm, op: layer_norm, input: [64, 512, 768]}
  - {name: add, op: add, input: [[16, 128, 112, 112], [16, 128, 112, 112]]}
  - {name: scale, op: mul, input: [[16, 128, 112, 112], [1, 128, 1, 1]]}
  - {name: scalar, op: mul, input: [16, 128, 112, 112], scalar: 2}
  - {name: concat, op: concat, input: [[16, 64, 112, 112], [16, 64, 112, 112]]}
  - {name: split, op: split, input: [16, 128, 112, 112], parts: 2}
  - {name: slice, op: slice, input: [16, 256, 112, 112], axis: 1, begin: 128}
  - {name: upsample, op: upsample, input: [16, 128, 56, 56], scale: 2}
  - {name: transpose, op: transpose, input: [16, 128, 112, 112], axes: [0, 2, 3, 1]}
  - {name: pool, op: max_pool, input: [16, 128, 112, 112], kernel: 2, dtype: bf16}
  - {name: softmax, op: softmax, input: [32, 8732, 81]}
  - {name: l2_normalize, op: l2_normalize, input: [32, 512, 38, 38]}
