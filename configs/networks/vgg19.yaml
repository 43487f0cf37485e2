# VGG-19 as TensorFlow runs TF-slim's vgg_19: the image arrives channels-last, each bias is a layer
# of its own, and the classifier is made of convolutions. Each source_name is TensorFlow's.
format: 1
params: {size: 224, classes: 1000}
inputs: {image: [$batch, $size, $size, 3]}

blocks:
  Unit:
    scoped: false
    params: {kind: conv, id: ~, path: ~, channels: ~, kernel: 3, pad: 1, relu: true}
    layers:
      - {name: $kind$id, op: conv, channels: $channels, kernel: $kernel, pad: $pad,
         source_name: vgg_19/$path/convolution}
      - {name: bias$id, op: bias, source_name: vgg_19/$path/BiasAdd}
      - {name: relu$id, op: relu, if: $relu, source_name: vgg_19/$path/Relu}
  Stage:
    scoped: false
    params: {n: ~, depth: ~, channels: ~}
    layers:
      - {block: Unit, repeat: {i: 1..$depth}, channels: $channels,
         id: "${n}_$i", path: "conv$n/conv${n}_$i"}
      - {name: pool$n, op: max_pool, kernel: 2, source_name: vgg_19/pool$n/MaxPool}
  Classifier:
    scoped: false
    inputs: [x]
    layers:
      - {block: Unit, kind: fc, id: 6, path: fc6, channels: 4096, kernel: $x.2, pad: 0}
      - {block: Unit, kind: fc, id: 7, path: fc7, channels: 4096, kernel: 1, pad: 0}
      - {block: Unit, kind: fc, id: 8, path: fc8, channels: $classes, kernel: 1, pad: 0, relu: false}

layers:
  - {name: to_nchw, op: transpose, axes: [0, 3, 1, 2],
     source_name: vgg_19/conv1/conv1_1/convolution-0-TransposeNHWCToNCHW-LayoutOptimizer}
  - {name: stage1, block: Stage, n: 1, depth: 2, channels: 64}
  - {name: stage2, block: Stage, n: 2, depth: 2, channels: 128}
  - {name: stage3, block: Stage, n: 3, depth: 4, channels: 256}
  - {name: stage4, block: Stage, n: 4, depth: 4, channels: 512}
  - {name: stage5, block: Stage, n: 5, depth: 4, channels: 512}
  - {name: classifier, block: Classifier}
