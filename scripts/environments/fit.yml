# What scripts/fit_times runs on.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2
  - scipy=1
  - pyyaml=6
