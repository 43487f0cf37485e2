# What the launcher installs to build and test layer_bench.
channels:
  - conda-forge
dependencies:
  - gxx=14.4  # nvcc accepts nothing newer than 15
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - benchmark=1.9.5
  - onednn=3.13.4=omp*  # thread counts and CPU occupancy need the OpenMP build
  - libgomp
  - libhwy=1.4
  - yaml-cpp=0.8.0
  - nlohmann_json=3.12.0
  - fmt=12.2.0
  - cli11=2.7.2
  - libsqlite=3.54
  - zlib=1.3
  - icu=78
  - libboost-headers=1.91
  - libonnx=1.22
  - dlpack=1.3
  - gtest=1.17.0
