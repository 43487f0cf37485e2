# Each default network from batch 1 up to a size that suits it. --network chooses others.
format: 1
batch: 1..64x2
exclude:
  - {network: ssd300_vgg16, batch: [32, 64]}
  - {network: yolov5l6, batch: [16, 32, 64]}
