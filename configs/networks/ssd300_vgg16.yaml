# GluonCV's ssd_300_vgg16_atrous_coco, with the decoding that MXNet runs op by op. Each source_name
# is MXNet's.
format: 1
params: {classes: 80, variance: [0.1, 0.1, 0.2, 0.2]}
inputs: {image: [$batch, 3, 300, 300]}
constants: {image_scale: [1, 3, 1, 1]}
weights: {norm_scale: [1, 512, 1, 1]}

blocks:
  Unit:
    params: {stem: "", n: ~, channels: ~, kernel: 3, stride: 1, pad: 1, dilation: 1}
    layers:
      - {name: conv, op: conv, channels: $channels, kernel: $kernel, stride: $stride, pad: $pad, bias: true,
         dilation: $dilation, source_name: "ssd5_vggatrousextractor0_${stem}conv${n}_fwd"}
      - {name: relu, op: relu, source_name: "ssd5_vggatrousextractor0_${stem}relu${n}_fwd"}
  Stage:
    params: {first: ~, last: ~, channels: ~, pool: ~}
    layers:
      - {name: pool, op: max_pool, kernel: 2, ceil: true, source_name: ssd5_vggatrousextractor0_pooling$pool}
      - {name: unit, block: Unit, repeat: {i: $first..$last}, n: $i, channels: $channels}
  Extra:
    params: {id: ~, channels: ~, stride: ~}
    layers:
      - {name: reduce, block: Unit, stem: "extra${id}_", n: 0, channels: $channels / 2, kernel: 1, pad: 0}
      - {name: expand, block: Unit, stem: "extra${id}_", n: 1, channels: $channels, stride: $stride, pad: $stride - 1}
  Predictor:
    params: {id: ~, n: ~, channels: ~}
    layers:
      - {name: conv, op: conv, channels: $channels, kernel: 3, pad: 1, bias: true,
         source_name: "ssd5_convpredictor${id}_conv0_fwd"}
      - {name: nhwc, op: transpose, axes: [0, 2, 3, 1], source_name: ssd5_transpose$n}
      - {name: flat, op: reshape, shape: [$batch, -1], source_name: ssd5_flatten$n}
  Head:
    params: {n: ~, per_cell: ~, side: ~, path: ssd5_ssdanchorgenerator$n}
    inputs: [map]
    constants: {table: [1, 1, $side, $side, 4 * $per_cell]}
    layers:
      - {name: cls, block: Predictor, id: 2 * $n, n: $n, channels: $per_cell * ($classes + 1)}
      - {name: box, block: Predictor, from: map, id: 2 * $n + 1, n: $n + 6, channels: $per_cell * 4}
      - {name: zeros, op: mul, from: map, scalar: 0, source_name: "${path}__mulscalar0"}
      - {name: crop, op: slice, from: [table, zeros], axis: [2, 3], source_name: "${path}_slice_like0"}
      - {name: list, op: reshape, repeat: {i: 0..1}, shape: [1, -1, 4], source_name: "${path}_reshape$i"}
      - {name: anchors, op: reshape, shape: [1, -1], source_name: ssd5_reshape$n}
  Classes:
    params: {path: ssd5_multiperclassdecoder0}
    inputs: [all]
    layers:
      - {name: foreground, op: slice, axis: 2, begin: 1, source_name: "${path}_slice_axis0"}
      - {name: mask, op: greater, scalar: 0.01, source_name: "${path}__greater_scalar0"}
      - {name: background, op: slice, from: all, axis: 2, end: 1, source_name: "${path}_slice_axis1"}
      - {name: zero, op: fill, source_name: "${path}_zeros_like0"}
      - {name: number, op: add, for: {i: 0..$classes - 1}, scalar: $i, source_name: "${path}__plusscalar$i"}
      - {name: numbers, op: concat, axis: 2, source_name: "${path}_concat0"}
      - {name: ones, op: fill, value: 1, source_name: "${path}_ones_like0"}
      - {name: no_id, op: mul, scalar: -1, source_name: "${path}__mulscalar0"}
      - {name: ids, op: where, from: [mask, numbers, no_id], source_name: "${path}_where0"}
      - {name: no_score, op: fill, from: foreground, source_name: "${path}_zeros_like1"}
      - {name: scores, op: where, from: [mask, foreground, no_score], source_name: "${path}_where1"}
  Boxes:
    params: {path: ssd5_normalizedboxcenterdecoder0}
    inputs: [offsets, anchors]
    layers:
      - {name: anchor, op: split, from: anchors, axis: 2, parts: 4, source_name: "${path}_split0"}
      - {name: offset, op: split, from: offsets, axis: 2, parts: 4, source_name: "${path}_split1"}
      - {name: scaled, op: mul, for: {i: 0..3}, from: offset.$i, scalar: $variance.$i, source_name: "${path}__mulscalar$i"}
      - {name: delta, op: add, for: {i: 0..3}, from: scaled.$i, scalar: 0, source_name: "${path}__plusscalar$i"}
      - {name: ratio, op: exp, for: {i: 0..1, j: 2..3}, from: delta.$j, source_name: "${path}_exp$i"}
      - {name: shift, op: mul, for: {i: 0..1, j: 2..3}, from: [delta.$i, anchor.$j], source_name: "${path}_broadcast_mul$i"}
      - {name: size, op: mul, for: {i: 0..1, j: 2..3}, from: [ratio.$i, anchor.$j], source_name: "${path}_broadcast_mul$j"}
      - {name: centre, op: add, for: {i: 0..1}, from: [shift.$i, anchor.$i], source_name: "${path}_broadcast_add$i"}
      - {name: half, op: div, for: {i: 0..1}, from: size.$i, scalar: 2, source_name: "${path}__divscalar$i"}
      - {name: low, op: sub, for: {i: 0..1}, from: [centre.$i, half.$i], source_name: "${path}__minus$i"}
      - {name: high, op: add, for: {i: 0..1}, from: [centre.$i, half.$i], source_name: "${path}__plus$i"}
      - {name: corners, op: concat, from: [low.*, high.*], axis: 2, source_name: "${path}_concat0"}
  PerClass:
    params: {i: ~, id_slice: 2 * $i, score_slice: 2 * $i + 1, join: $i + 3}
    inputs: [ids, scores, corners]
    layers:
      - {name: id, op: slice, axis: 2, begin: $i, end: $i + 1, source_name: ssd5_slice_axis$id_slice}
      - {name: score, op: slice, from: scores, axis: 2, begin: $i, end: $i + 1, source_name: ssd5_slice_axis$score_slice}
      - {name: rows, op: concat, from: [id, score, corners], axis: 2, source_name: ssd5_concat$join}

layers:
  - {name: scale, op: mul, from: [image, image_scale], source_name: ssd5_vggatrousextractor0_broadcast_mul0}
  - {name: stage0.unit, block: Unit, repeat: {i: 0..1}, n: $i, channels: 64}
  - {name: stage1, block: Stage, pool: 0, first: 2, last: 3, channels: 128}
  - {name: stage2, block: Stage, pool: 1, first: 4, last: 6, channels: 256}
  - {name: stage3, block: Stage, pool: 2, first: 7, last: 9, channels: 512}
  - {name: norm, op: l2_normalize, source_name: ssd5_vggatrousextractor0_normalize0_l2normalization0}
  - {name: rescale, op: mul, from: [norm, norm_scale], source_name: ssd5_vggatrousextractor0_normalize0_broadcast_mul0}
  - {name: stage4, block: Stage, from: stage3, pool: 3, first: 10, last: 12, channels: 512}
  - {name: pool5, op: max_pool, kernel: 3, stride: 1, pad: 1, ceil: true, source_name: ssd5_vggatrousextractor0_pooling4}
  - {name: fc6, block: Unit, stem: dilated_, n: 0, channels: 1024, pad: 6, dilation: 6}
  - {name: fc7, block: Unit, stem: dilated_, n: 1, channels: 1024, kernel: 1, pad: 0}
  - {name: extra, block: Extra, repeat: {i: 0..3, c: [512, 256, 256, 256], s: [2, 2, 1, 1]}, id: $i, channels: $c, stride: $s}
  - {name: head, block: Head, n: $i, from: $map, per_cell: $count, side: $table,
     for: {i: 0..5, map: [rescale, fc7, extra.0, extra.1, extra.2, extra.3],
           count: [4, 6, 6, 6, 4, 4], table: [128, 64, 32, 16, 16, 16]}}

  - {name: logits.flat, op: concat, from: head.*.cls, source_name: ssd5_concat0}
  - {name: logits, op: reshape, shape: [$batch, -1, $classes + 1], source_name: ssd5_reshape6}
  - {name: softmax, op: softmax, source_name: ssd5_softmax0}
  - {name: classes, block: Classes}
  - {name: offsets.flat, op: concat, from: head.*.box, source_name: ssd5_concat1}
  - {name: offsets, op: reshape, shape: [$batch, -1, 4], source_name: ssd5_reshape7}
  - {name: anchors.flat, op: concat, from: head.*.anchors, source_name: ssd5_concat2}
  - {name: anchors, op: reshape, shape: [1, -1, 4], source_name: ssd5_reshape8}
  - {name: boxes, block: Boxes, from: [offsets, anchors]}
  - {name: class, block: PerClass, for: {k: 0..$classes - 1}, i: $k, from: [classes.ids, classes.scores, boxes]}
  - {name: candidates, op: concat, source_name: ssd5_concat83}
  - {name: nms, op: nms, overlap: 0.45, threshold: 0.01, top_k: 400, source_name: ssd5_box_nms0}
  - {name: best, op: slice, axis: 1, end: 100, source_name: ssd5_slice_axis160}
  - {name: result.$part, op: slice, for: {part: [id, score, box], n: 161..163, first: [0, 1, 2], last: [1, 2, 6]}, axis: 2, begin: $first, end: $last,
     source_name: ssd5_slice_axis$n}
