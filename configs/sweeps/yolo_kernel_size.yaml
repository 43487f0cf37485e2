# YOLOv5l6 with 3x3 kernels, with 5x5 in Focus and the stride-2 convs, and with 5x5 throughout.
format: 1
network: yolov5l6
points:
  ks3: {down_ks: 3, block_ks: 3}
  partial5: {down_ks: 5, block_ks: 3}
  ks5: {down_ks: 5, block_ks: 5}
