# The 94 training convolutions of Baidu Research's DeepBench, with the sizes that oneDNN's benchdnn
# lists for them. Each stands alone, at each of its batch sizes n.
format: 1
layers:
  - {name: conv1_n$n, op: conv, for: {n: [4, 8, 16, 32]}, input: [$n, 1, 161, 700],
     channels: 32, kernel: [5, 20], stride: 2}
  - {name: conv2_n$n, op: conv, for: {n: [4, 8, 16, 32]}, input: [$n, 32, 79, 341],
     channels: 32, kernel: [5, 10], stride: 2}
  - {name: conv3_n16, op: conv, input: [16, 1, 48, 480], channels: 16, kernel: 3, pad: 1}
  - {name: conv4_n16, op: conv, input: [16, 16, 24, 240], channels: 32, kernel: 3, pad: 1}
  - {name: conv5_n16, op: conv, input: [16, 32, 12, 120], channels: 64, kernel: 3, pad: 1}
  - {name: conv6_n16, op: conv, input: [16, 64, 6, 60], channels: 128, kernel: 3, pad: 1}
  - {name: conv7_n8, op: conv, input: [8, 3, 108, 108], channels: 64, kernel: 3, stride: 2, pad: 1}
  - {name: conv8_n8, op: conv, input: [8, 64, 54, 54], channels: 64, kernel: 3, pad: 1}
  - {name: conv9_n8, op: conv, input: [8, 128, 27, 27], channels: 128, kernel: 3, pad: 1}
  - {name: conv10_n8, op: conv, input: [8, 128, 14, 14], channels: 256, kernel: 3, pad: 1}
  - {name: conv11_n8, op: conv, input: [8, 256, 7, 7], channels: 512, kernel: 3, pad: 1}
  - {name: conv12_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 3, 224, 224],
     channels: 64, kernel: 3, pad: 1}
  - {name: conv13_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 64, 112, 112],
     channels: 128, kernel: 3, pad: 1}
  - {name: conv14_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 128, 56, 56],
     channels: 256, kernel: 3, pad: 1}
  - {name: conv15_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 28, 28],
     channels: 512, kernel: 3, pad: 1}
  - {name: conv16_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 14, 14],
     channels: 512, kernel: 3, pad: 1}
  - {name: conv17_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 7, 7],
     channels: 512, kernel: 3, pad: 1}
  - {name: conv18_n16, op: conv, input: [16, 3, 224, 224],
     channels: 64, kernel: 7, stride: 2, pad: 3}
  - {name: conv19_n16, op: conv, input: [16, 192, 28, 28], channels: 32, kernel: 5, pad: 2}
  - {name: conv20_n16, op: conv, input: [16, 192, 28, 28], channels: 64, kernel: 1}
  - {name: conv21_n16, op: conv, input: [16, 512, 14, 14], channels: 48, kernel: 5, pad: 2}
  - {name: conv22_n16, op: conv, input: [16, 512, 14, 14], channels: 192, kernel: 1}
  - {name: conv23_n16, op: conv, input: [16, 832, 7, 7], channels: 256, kernel: 1}
  - {name: conv24_n16, op: conv, input: [16, 832, 7, 7], channels: 128, kernel: 5, pad: 2}
  - {name: conv25_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 64, 56, 56],
     channels: 64, kernel: 3, pad: 1}
  - {name: conv26_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 64, 56, 56],
     channels: 256, kernel: 1, stride: 2}
  - {name: conv27_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 128, 28, 28],
     channels: 128, kernel: 3, pad: 1}
  - {name: conv28_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 128, 28, 28],
     channels: 512, kernel: 1, stride: 2}
  - {name: conv29_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 14, 14],
     channels: 256, kernel: 1}
  - {name: conv30_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 14, 14],
     channels: 256, kernel: 3, pad: 1}
  - {name: conv31_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 14, 14],
     channels: 1024, kernel: 1, stride: 2}
  - {name: conv32_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 7, 7],
     channels: 512, kernel: 1}
  - {name: conv33_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 2048, 7, 7],
     channels: 512, kernel: 1, stride: 2, pad: 3}
  - {name: conv34_n16, op: conv, input: [16, 1, 161, 700],
     channels: 64, kernel: 5, stride: 2, pad: 1}
  - {name: conv35_n16, op: conv, input: [16, 64, 80, 350], channels: 64, kernel: 3, pad: 1}
  - {name: conv36_n16, op: conv, input: [16, 64, 80, 350],
     channels: 128, kernel: 5, stride: 2, pad: 1}
  - {name: conv37_n16, op: conv, input: [16, 128, 40, 175], channels: 128, kernel: 3, pad: 1}
  - {name: conv38_n16, op: conv, input: [16, 128, 40, 175],
     channels: 256, kernel: 5, stride: 2, pad: 1}
  - {name: conv39_n16, op: conv, input: [16, 256, 20, 84], channels: 256, kernel: 3, pad: 1}
  - {name: conv40_n16, op: conv, input: [16, 256, 20, 84],
     channels: 512, kernel: 5, stride: 2, pad: 1}
  - {name: conv41_n16, op: conv, input: [16, 512, 10, 42], channels: 512, kernel: 3, pad: 1}
  - {name: conv42_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 64, 112, 112],
     channels: 64, kernel: 1}
  - {name: conv43_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 64, 56, 56],
     channels: 256, kernel: 1}
  - {name: conv44_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 56, 56],
     channels: 64, kernel: 1}
  - {name: conv45_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 56, 56],
     channels: 128, kernel: 1, stride: 2}
  - {name: conv46_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 128, 28, 28],
     channels: 512, kernel: 1}
  - {name: conv47_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 28, 28],
     channels: 128, kernel: 1}
  - {name: conv48_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 28, 28],
     channels: 256, kernel: 1, stride: 2}
  - {name: conv49_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 14, 14],
     channels: 1024, kernel: 1}
  - {name: conv50_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 28, 28],
     channels: 1024, kernel: 1, stride: 2}
  - {name: conv51_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 1024, 14, 14],
     channels: 256, kernel: 1}
  - {name: conv52_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 256, 14, 14],
     channels: 1024, kernel: 1}
  - {name: conv53_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 1024, 14, 14],
     channels: 512, kernel: 1, stride: 2}
  - {name: conv54_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 7, 7],
     channels: 512, kernel: 3, pad: 1}
  - {name: conv55_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 512, 7, 7],
     channels: 2048, kernel: 1}
  - {name: conv56_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 1024, 14, 14],
     channels: 2048, kernel: 1, stride: 2}
  - {name: conv57_n$n, op: conv, for: {n: [8, 16]}, input: [$n, 2048, 7, 7],
     channels: 512, kernel: 1}
