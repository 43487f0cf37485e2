# MobileNet v1 at half width, as in Gluon's model zoo. Each source_name is MXNet's name for the
# layer; the "2" in them counts instances and is no version.
format: 1
params: {size: 224, classes: 1000}
inputs: {image: [$batch, 3, $size, $size]}

blocks:
  ConvUnit:
    params: {n: ~, channels: ~, kernel: 3, stride: 1, groups: 1}
    layers:
      - {name: conv, op: conv, channels: $channels, kernel: $kernel, stride: $stride,
         pad: $kernel / 2, groups: $groups, source_name: "mobilenet2_conv${n}_fwd"}
      - {name: bn, op: batchnorm, source_name: "mobilenet2_batchnorm${n}_fwd"}
      - {name: relu, op: relu, source_name: "mobilenet2_relu${n}_fwd"}
  Separable:
    inputs: [x]
    params: {n: ~, channels: ~, stride: ~}
    layers:
      - {name: dw, block: ConvUnit, n: 2 * $n - 1, channels: $x.1, groups: $x.1, stride: $stride}
      - {name: pw, block: ConvUnit, n: 2 * $n, channels: $channels, kernel: 1}

layers:
  - {name: stem, block: ConvUnit, n: 0, channels: 16, stride: 2}
  - name: block$i
    block: Separable
    repeat:
      i: 1..13
      width: [32, 64, 64, 128, 128, 256, 256, 256, 256, 256, 256, 512, 512]
      step:  [ 1,  2,  1,   2,   1,   2,   1,   1,   1,   1,   1,   2,   1]
    n: $i
    channels: $width
    stride: $step
  - {name: pool, op: avg_pool, global: true, source_name: mobilenet2_pool0_fwd}
  - {name: flatten, op: reshape, shape: [$batch, -1], source_name: mobilenet2_flatten0_flatten0}
  - {name: dense, op: dense, channels: $classes, bias: true, source_name: mobilenet2_dense0_fwd}
