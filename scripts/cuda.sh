# Finds or installs CUDA and cuDNN. Sourced after toolchain.sh.
# shellcheck shell=bash disable=SC2034

# The driver's files on Linux, in a container, and on WSL2. The program tries the same ones. They
# must open, since a libcuda that root loads makes /dev/nvidiactl even where there is no driver.
has_nvidia_driver() {
  local file
  for file in /proc/driver/nvidia/version /dev/nvidiactl /usr/lib/wsl/lib/libcuda.so.1; do
    { true <"$file"; } 2>/dev/null && return
  done
}

# Prints the newest major version of CUDA that the driver runs; 13 if it is absent or silent.
driver_cuda_major() {
  local report version
  report=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null ||
    cat /proc/driver/nvidia/version 2>/dev/null || true)
  version=$(grep -oE '\b[0-9]{3}\.[0-9]+' <<<"$report" | head -n 1 || true)
  case ${version%%.*} in
    '' | 5[89]? | [6-9]??) echo 13 ;;
    52[5-9] | 5[3-7]?) echo 12 ;;
    *) die "NVIDIA driver $version is too old: CUDA 12 needs 525. --device cpu runs without it" ;;
  esac
}

# is_at_least 12.9 12.8
is_at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

# Prints the folder of the cuDNN, 9.8 or later, that goes with a toolkit.
cudnn_for() {
  local folder version
  for folder in "${CUDNN_ROOT:-$1}" /usr/local /usr; do
    version=$(cat "$folder"/include/{,*-linux-gnu/}cudnn_version.h 2>/dev/null |
      awk '$1 == "#define" && $2 ~ /^CUDNN_(MAJOR|MINOR)$/ {printf "%s.", $3}') || true
    if is_at_least "${version}0" 9.8; then
      echo "$folder"
      return
    fi
  done
  return 1
}

# Looks for a toolkit that has cuDNN, takes g++ 14, and suits the driver.
find_installed_toolkit() {
  local newest=$1 nvcc folder version
  for nvcc in "${CUDA_HOME:-}/bin/nvcc" "$(type -P nvcc)" /usr/local/cuda/bin/nvcc; do
    [[ -x $nvcc ]] || continue
    folder=$(dirname "$(dirname "$(realpath "$nvcc")")")
    version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
    if is_at_least "$version" 12.8 && ((${version%%.*} <= newest)) &&
      cudnn=$(cudnn_for "$folder"); then
      toolkit=$folder
      return
    fi
  done
  return 1
}

# Sets $toolkit and $cudnn to the folders of usable ones, which it installs if it must.
ensure_toolkit() {
  local major
  major=$(driver_cuda_major)
  if [[ ${LAYER_BENCH_CUDA:-} != conda ]] && find_installed_toolkit "$major"; then return; fi
  toolkit=${environments:?}/cuda$major
  cudnn=$toolkit
  ensure_environment "$toolkit" "${root:?}/scripts/environments/cuda$major.yml"
}

# With no libcuda.so.1 to load, cuDNN hides the engines that it compiles at run time. If none can
# be installed, `plan` goes on, and labels its answer incomplete.
ensure_libcuda() {
  local prefix=${environments:?}/libcuda file=${root:?}/scripts/environments/libcuda.yml
  has_nvidia_driver || has_environment "$prefix" "$file" ||
    exclusively ensure_environment "$prefix" "$file" || true
}

use_libcuda() {
  if ! has_nvidia_driver && [[ -f $environments/libcuda/.complete ]]; then
    export LD_LIBRARY_PATH=$environments/libcuda/cuda-compat${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  fi
}
