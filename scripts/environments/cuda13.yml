# What the CUDA backend needs on a machine that has a driver for CUDA 13 but no usable toolkit.
channels:
  - conda-forge
dependencies:
  - cuda-version=13.1
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-driver-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcudnn-dev=9.17  # 9.20 opens a part that it lacks, and may find a newer cuDNN's
