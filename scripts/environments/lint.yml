# What scripts/lint runs.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1
  - clang-22=22.1  # the compiler's own headers, which clang-tidy needs
  - llvm-openmp=22.1  # omp.h for clang-tidy
  - shellcheck=0.11
  - actionlint=1.7
  - biome=2.4
  - python=3.13
  - ruff=0.16
  - mypy=1.20
