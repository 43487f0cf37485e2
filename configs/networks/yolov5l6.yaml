# YOLOv5l6 as of release 5.0, with ReLU for SiLU. Each top-level entry is one of its 34 modules.
# Detect joins its decoded parts with a concat, where PyTorch writes them back in place.
format: 1
params: {size: 1280, down_ks: 3, block_ks: 3, fold_bn: true, classes: 80}
inputs: {image: [$batch, 3, $size, $size]}

blocks:
  Conv:
    params: {channels: ~, kernel: 1, stride: 1}
    layers:
      - {name: conv, op: conv, channels: $channels, kernel: $kernel, stride: $stride,
         pad: $kernel / 2, bias: $fold_bn}
      - {name: bn, op: batchnorm, unless: $fold_bn}
      - {name: act, op: relu}
  Focus:
    params: {channels: ~}
    layers:
      - {name: phase, op: slice, for: {at: [[0, 0], [1, 0], [0, 1], [1, 1]]},
         axis: [2, 3], begin: $at, step: 2}
      - {name: cat, op: concat}
      - {name: cv, block: Conv, channels: $channels, kernel: $down_ks}
  Bottleneck:
    inputs: [x]
    params: {shortcut: ~}
    layers:
      - {name: cv1, block: Conv, channels: $x.1}
      - {name: cv2, block: Conv, channels: $x.1, kernel: $block_ks}
      - {name: sum, op: add, from: [x, cv2], if: $shortcut}
  C3:
    inputs: [x]
    params: {channels: ~, depth: 3, shortcut: false}
    layers:
      - {name: cv1, block: Conv, channels: $channels / 2}
      - {name: m, block: Bottleneck, repeat: $depth, shortcut: $shortcut}
      - {name: cv2, block: Conv, from: x, channels: $channels / 2}
      - {name: cat, op: concat, from: [m, cv2]}
      - {name: cv3, block: Conv, channels: $channels}
  SPP:
    inputs: [x]
    layers:
      - {name: cv1, block: Conv, channels: $x.1 / 2}
      - {name: m, op: max_pool, for: {k: [3, 5, 7]}, kernel: $k, stride: 1, pad: $k / 2}
      - {name: cat, op: concat, from: [cv1, m.*]}
      - {name: cv2, block: Conv, channels: $x.1}
  Upsample: {layers: [{name: up, op: upsample, scale: 2}]}
  Concat: {layers: [{name: cat, op: concat}]}
  Level:
    inputs: [x]
    constants: {grid: [1, 1, $x.2, $x.3, 2], anchors: [1, 3, 1, 1, 2]}
    layers:
      - {name: conv, op: conv, channels: 3 * ($classes + 5), kernel: 1, bias: true}
      - {name: view, op: reshape, shape: [$batch, 3, -1, $x.2, $x.3]}
      - {name: permute, op: transpose, axes: [0, 1, 3, 4, 2]}
      - {name: y, op: sigmoid}
      - {name: xy, op: slice, axis: 4, end: 2}
      - {name: xy.doubled, op: mul, scalar: 2}
      - {name: xy.centred, op: sub, scalar: 0.5}
      - {name: xy.cells, op: add, from: [xy.centred, grid]}
      - {name: xy.pixels, op: mul, scalar: $size / $x.2}
      - {name: wh, op: slice, from: y, axis: 4, begin: 2, end: 4}
      - {name: wh.doubled, op: mul, scalar: 2}
      - {name: wh.squared, op: pow, scalar: 2}
      - {name: wh.pixels, op: mul, from: [wh.squared, anchors]}
      - {name: scores, op: slice, from: y, axis: 4, begin: 4}
      - {name: cat, op: concat, from: [xy.pixels, wh.pixels, scores], axis: 4}
      - {name: flat, op: reshape, shape: [$batch, -1, $classes + 5]}
  Detect:
    inputs: [p3, p4, p5, p6]
    layers:
      - {name: m, block: Level, for: {level: [p3, p4, p5, p6]}, from: $level}
      - {name: cat, op: concat}

layers:
  - {name: model.0, block: Focus, channels: 64}
  - {name: model.1, block: Conv, channels: 128, kernel: $down_ks, stride: 2}
  - {name: model.2, block: C3, channels: 128, shortcut: true}
  - {name: model.3, block: Conv, channels: 256, kernel: $down_ks, stride: 2}
  - {name: model.4, block: C3, channels: 256, depth: 9, shortcut: true}
  - {name: model.5, block: Conv, channels: 512, kernel: $down_ks, stride: 2}
  - {name: model.6, block: C3, channels: 512, depth: 9, shortcut: true}
  - {name: model.7, block: Conv, channels: 768, kernel: $down_ks, stride: 2}
  - {name: model.8, block: C3, channels: 768, shortcut: true}
  - {name: model.9, block: Conv, channels: 1024, kernel: $down_ks, stride: 2}
  - {name: model.10, block: SPP}
  - {name: model.11, block: C3, channels: 1024}

  - {name: model.12, block: Conv, channels: 768}
  - {name: model.13, block: Upsample}
  - {name: model.14, block: Concat, from: [model.13, model.8]}
  - {name: model.15, block: C3, channels: 768}
  - {name: model.16, block: Conv, channels: 512}
  - {name: model.17, block: Upsample}
  - {name: model.18, block: Concat, from: [model.17, model.6]}
  - {name: model.19, block: C3, channels: 512}
  - {name: model.20, block: Conv, channels: 256}
  - {name: model.21, block: Upsample}
  - {name: model.22, block: Concat, from: [model.21, model.4]}
  - {name: model.23, block: C3, channels: 256}

  - {name: model.24, block: Conv, channels: 256, kernel: $down_ks, stride: 2}
  - {name: model.25, block: Concat, from: [model.24, model.20]}
  - {name: model.26, block: C3, channels: 512}
  - {name: model.27, block: Conv, channels: 512, kernel: $down_ks, stride: 2}
  - {name: model.28, block: Concat, from: [model.27, model.16]}
  - {name: model.29, block: C3, channels: 768}
  - {name: model.30, block: Conv, channels: 768, kernel: $down_ks, stride: 2}
  - {name: model.31, block: Concat, from: [model.30, model.12]}
  - {name: model.32, block: C3, channels: 1024}
  - {name: model.33, block: Detect, from: [model.23, model.26, model.29, model.32]}
