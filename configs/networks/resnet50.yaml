# ResNet-50 v1.5, which has its stride in each bottleneck's 3x3 convolution, as torchvision's does.
format: 1
params: {size: 224, classes: 1000, fold_bn: false}
inputs: {image: [$batch, 3, $size, $size]}

blocks:
  Unit:
    params: {channels: ~, kernel: 1, stride: 1, activates: true}
    layers:
      - {name: conv, op: conv, channels: $channels, kernel: $kernel, stride: $stride,
         pad: $kernel / 2, bias: $fold_bn}
      - {name: bn, op: batchnorm, unless: $fold_bn}
      - {name: relu, op: relu, if: $activates}
  Bottleneck:
    inputs: [x]
    params: {width: ~, stride: 1, projects: false}
    layers:
      - {name: reduce, block: Unit, channels: $width}
      - {name: spatial, block: Unit, channels: $width, kernel: 3, stride: $stride}
      - {name: expand, block: Unit, channels: 4 * $width, activates: false}
      - {name: shortcut, block: Unit, from: x, channels: 4 * $width, stride: $stride,
         activates: false, if: $projects}
      - {name: join, op: add, from: [expand, shortcut], if: $projects}
      - {name: sum, op: add, from: [expand, x], unless: $projects}
      - {name: relu, op: relu}
  Stage:
    params: {width: ~, stride: 2, depth: ~}
    layers:
      - {name: "0", block: Bottleneck, width: $width, stride: $stride, projects: true}
      - {name: $i, block: Bottleneck, width: $width, repeat: {i: 1..$depth - 1}}

layers:
  - {name: stem, block: Unit, channels: 64, kernel: 7, stride: 2}
  - {name: pool, op: max_pool, kernel: 3, stride: 2, pad: 1}
  - {name: layer1, block: Stage, width: 64, depth: 3, stride: 1}
  - {name: layer2, block: Stage, width: 128, depth: 4}
  - {name: layer3, block: Stage, width: 256, depth: 6}
  - {name: layer4, block: Stage, width: 512, depth: 3}
  - {name: average, op: avg_pool, global: true}
  - {name: flatten, op: reshape, shape: [$batch, -1]}
  - {name: fc, op: dense, channels: $classes, bias: true}
