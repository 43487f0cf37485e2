# For rattler-build: see docs/building.md.
context:
  with_cuda: ${{ env.get("LAYER_BENCH_CUDA", default="1") != "0" }}

package:
  name: layer_bench
  version: 0.1.0

source:
  path: ../..

build:
  string: ${{ "cuda13" if with_cuda else "cpu" }}_0
  script:
    # CMake looks for CUPTI only beside nvcc, which is in another prefix.
    - >-
      cmake -G Ninja -S . -B build ${CMAKE_ARGS} -DCMAKE_BUILD_TYPE=Release
      -DLAYER_BENCH_INSTALL_LIBRARIES=OFF -DLAYER_BENCH_CUDA=${{ with_cuda }} -DCUDNN_ROOT="$PREFIX"
      -DCUDAToolkit_CUPTI_INCLUDE_DIR="$(echo "$PREFIX"/targets/*/include)"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - gcc_linux-64 14.*
    - sysroot_linux-64 2.34.*
    - cmake >=3.25
    - ninja
    - if: with_cuda
      then: [cuda-nvcc_linux-64 13.1.*]
  host:
    - benchmark 1.9.5.*
    - cli11 2.7.*
    - dlpack >=1.1
    - fmt 12.*
    - icu
    - libboost-headers
    - libgomp
    - libhwy
    - libonnx 1.22.*
    - libprotobuf
    - libabseil
    - libsqlite
    - nlohmann_json 3.*
    - onednn 3.13.* omp*
    - yaml-cpp 0.8.*
    - zlib
    - if: with_cuda
      then:
        - cuda-version 13.1.*
        - cuda-cudart-dev
        - cuda-cupti-dev
        - cuda-driver-dev
        - cuda-nvrtc-dev
        - cuda-nvtx-dev
        - libcublas-dev
        - libcudnn-dev 9.17.*
  run:
    - benchmark 1.9.*
    - libonnx 1.22.*
    - onednn 3.13.* omp*  # thread counts and CPU occupancy need the OpenMP build
    - if: with_cuda
      then: [libcudnn 9.17.*]  # as in scripts/environments, which says why

tests:
  - if: with_cuda
    then:
      package_contents:
        files: [lib/liblayer_bench_cuda.so, lib/liblayer_bench_cupti.so]
  - script:
      - layer_bench --version
      - layer_bench --device cpu --network mobilenet_v1_0.5 --benchmark_filter=conv --benchmark_dry_run

about:
  summary: Times each layer of a neural network, and says what limits it
  license: MIT
  license_file: LICENSE
