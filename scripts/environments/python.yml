# What the tests of the Python package need, apart from PyTorch.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - cloudpickle=3
  - numpy=2
  - pandas
  - pip
  - pytest
  - threadpoolctl
