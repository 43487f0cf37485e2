# What the CUDA backend needs on a machine that has a driver for CUDA 12 but no usable toolkit.
channels:
  - conda-forge
dependencies:
  - cuda-version=12.9
  - cuda-nvcc-impl
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-driver-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcudnn-dev=9.10
