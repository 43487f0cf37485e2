# Configures and builds .build/release with the pinned toolchain. Sourced; needs $root.
# shellcheck shell=bash

# shellcheck source=scripts/toolchain.sh
source "${root:?}/scripts/toolchain.sh"
# shellcheck source=scripts/cuda.sh
source "$root/scripts/cuda.sh"

tools=$environments/env
build=$state/release
sanitized=$state/sanitized

# Once built, the CUDA backend is kept up to date, so that commands don't switch it on and off.
builds_cuda() { [[ -f $build/configured && $(<"$build/configured") == *-DLAYER_BENCH_CUDA=ON* ]]; }

builds_every_architecture() { builds_cuda && [[ $(<"$build/configured") != *_ARCHITECTURES=* ]]; }

# Prints the compute capabilities of the GPUs that the build was made for and of this machine's, so
# that a checkout which unlike machines share comes to serve them all.
gpus_to_serve() { { cat "$build/gpus" 2>/dev/null || true; gpu_capabilities; } | sort -nu; }

configure() {
  local wants_cuda=$1 toolkit cudnn architectures gpus=()
  local options=(
    -G Ninja -S "$root" -B "$build" -DCMAKE_BUILD_TYPE=Release -DLAYER_BENCH_TESTS=ON
    "-DCMAKE_PREFIX_PATH=$tools" "-DCMAKE_CXX_COMPILER=$tools/bin/g++"
    "-DCMAKE_C_COMPILER=$tools/bin/gcc" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  )
  if [[ ${LAYER_BENCH_CUDA:-} != 0 ]] && { $wants_cuda || builds_cuda; }; then
    mapfile -t gpus < <(gpus_to_serve)
    ensure_toolkit "${gpus[@]}"
    # A build for every architecture stays one, since it serves any GPU.
    architectures=${CUDAARCHS:-}
    if [[ -z $architectures && -z ${wants_every_architecture:-} ]] && ! builds_every_architecture; then
      architectures=$(architectures_for "$toolkit/bin/nvcc" "${gpus[@]}")
    fi
    [[ -z $architectures ]] || options+=("-DCMAKE_CUDA_ARCHITECTURES=$architectures")
    options+=(
      -DLAYER_BENCH_CUDA=ON "-DCUDAToolkit_ROOT=$toolkit" "-DCMAKE_CUDA_COMPILER=$toolkit/bin/nvcc"
      "-DCUDNN_ROOT=$cudnn"
      "-DCMAKE_CUDA_HOST_COMPILER=$tools/bin/g++" -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache
    )
  else
    options+=(-DLAYER_BENCH_CUDA=OFF)
  fi
  mkdir -p "$build"
  ((${#gpus[@]} == 0)) || printf '%s\n' "${gpus[@]}" >"$build/gpus"
  [[ -f $build/configured && $(<"$build/configured") == "${options[*]}" ]] && return
  rm -f "$build/configured" "$build"/lib/liblayer_bench_cuda.so
  cmake --fresh "${options[@]}" >"$state/configure.log" ||
    die "CMake failed; its output is in $state/configure.log"
  echo "${options[*]}" >"$build/configured"
}

use_own_tools() {
  # Flags and search paths meant for another compiler would leak into this one.
  unset CXXFLAGS CPPFLAGS LDFLAGS CUDAFLAGS CPATH CPLUS_INCLUDE_PATH NVCC_PREPEND_FLAGS
  export PATH=$tools/bin:$PATH CCACHE_BASEDIR=$root CCACHE_DIR=${CCACHE_DIR:-$state/ccache}
  # So that another checkout finds the same compiles. ccache hashes nvcc's host compiler anyway.
  export CCACHE_COMPILERCHECK=content CCACHE_NOHASHDIR=1 CCACHE_IGNOREOPTIONS='-ccbin=*'
}

# build_target true|false TARGET; the first argument asks for the CUDA backend.
build_target() {
  rm -f "$build/built"
  has_environment "$tools" "$root/environment.yml" || rm -rf "$build"
  ensure_environment "$tools" "$root/environment.yml"
  use_own_tools
  configure "$1"
  # Dated before the build, so that an edit made during it still counts as new.
  echo "$root" >"$build/started"
  ninja -C "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$2" || die "the build failed"
  mv "$build/started" "$build/built"
}

# With the tests, and with the CUDA backend wherever there is a toolkit or a driver.
build_everything() {
  local wants_cuda=false
  if [[ -n ${LAYER_BENCH_CUDA:-} || -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]] ||
    command -v nvcc >/dev/null || has_nvidia_driver; then
    wants_cuda=true
  fi
  exclusively build_target "$wants_cuda" all
  builds_cuda || say "the CUDA backend is left out; LAYER_BENCH_CUDA=1 installs what it needs"
}

# LLVM's OpenMP leaks while it reads the topology of some Intel processors, which fails a sanitized
# program.
avoid_openmp_leak() { export KMP_TOPOLOGY_METHOD=flat; }

# build_sanitized TARGET: a second build, by Clang and without the backends.
build_sanitized() {
  local clang=$environments/clang
  has_environment "$tools" "$root/environment.yml" || rm -rf "$sanitized"
  ensure_environment "$tools" "$root/environment.yml"
  ensure_environment "$clang" "$root/scripts/environments/clang.yml"
  use_own_tools
  cmake -G Ninja -S "$root" -B "$sanitized" -DCMAKE_BUILD_TYPE=None -DLAYER_BENCH_{CPU,CUDA,ONNX}=OFF \
    -DLAYER_BENCH_{SANITIZE,TESTS}=ON "-DCMAKE_PREFIX_PATH=$tools;$clang" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    "-DCMAKE_C_COMPILER=$tools/bin/gcc" "-DCMAKE_CXX_COMPILER=$clang/bin/clang++" \
    >"$state/configure.log" || die "CMake failed; its output is in $state/configure.log"
  ninja -C "$sanitized" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$1" || die "the build failed"
}

# Whoever held the lock before may have done the work.
build_program() { if ! is_built "$1"; then build_target "$1" layer_bench; fi; }

# Much quicker than asking Ninja, and needs no lock. Folders count, since a deletion dates them.
is_built() {
  local wants_cuda=$1
  [[ -x $build/bin/layer_bench && -f $build/built && $(<"$build/built") == "$root" ]] || return
  if $wants_cuda; then
    builds_cuda && [[ $(gpus_to_serve) == "$(cat "$build/gpus" 2>/dev/null)" ]] || return
  fi
  [[ ${LAYER_BENCH_CUDA:-} != conda || $(<"$build/configured") == *"=$environments/cuda"* ]] || return
  [[ -z $(cd "$root" && find CMakeLists.txt environment.yml analysis benchmarks cli cmake counters \
    importers layers results scripts support -newer "$build/built" -print -quit) ]]
}
