#!/usr/bin/env bash
# Builds the CUDA backend against conda-forge's CUDA 12, and prints the folders of both.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

toolkit=$environments/cuda12
build=$state/with_cuda12
exclusively ensure_environment "$toolkit" "$root/scripts/environments/cuda12.yml"
use_own_tools
cmake -G Ninja -S "$root" -B "$build" -DLAYER_BENCH_CPU=OFF -DCMAKE_CUDA_ARCHITECTURES=70 \
  -DCMAKE_CUDA_FLAGS=-Wno-deprecated-gpu-targets "-DCMAKE_PREFIX_PATH=$tools" \
  "-DCMAKE_C_COMPILER=$tools/bin/gcc" "-DCMAKE_CXX_COMPILER=$tools/bin/g++" \
  "-DCMAKE_CUDA_HOST_COMPILER=$tools/bin/g++" "-DCMAKE_CUDA_COMPILER=$toolkit/bin/nvcc" \
  -DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache -D{CUDAToolkit,CUDNN}_ROOT="$toolkit" >&2
ninja -C "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" layer_bench >&2
printf '%s\n' "$build" "$toolkit"
