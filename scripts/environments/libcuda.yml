# The driver's user-space library, which `plan` needs on a machine that has no NVIDIA driver.
channels:
  - conda-forge
dependencies:
  - cuda-compat-impl=595
