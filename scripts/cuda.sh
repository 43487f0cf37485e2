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

# Prints each compute capability among this machine's GPUs, as 90 for sm_90, in rising order.
gpu_capabilities() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -n 's/^\([0-9][0-9]*\)\.\([0-9]\).*/\1\2/p' | sort -nu || true
}

# Prints the newest major version of CUDA that the driver runs; 13 if it is absent or silent.
driver_cuda_major() {
  local report version
  # In a container, NVIDIA's forward-compatible libcuda may be newer than the kernel's driver.
  if [[ $(nvidia-smi 2>/dev/null) =~ CUDA\ (UMD\ )?Version:\ *1[3-9] ]]; then
    echo 13
    return
  fi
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

# Prints the major version of the CUDA that the cuDNN in a folder was built for, if it loads.
cuda_major_of_cudnn() {
  local library program=${state:?}/cudnn_cuda
  for library in "$1"/lib{64,,/*-linux-gnu}/libcudnn.so.9; do
    [[ -f $library ]] || continue
    "${tools:?}/bin/gcc" -x c - -x none "$library" "-Wl,-rpath,${library%/*}" \
      -Wl,--allow-shlib-undefined -o "$program" 2>/dev/null <<'C' && "$program" 2>/dev/null && return
#include <stdio.h>
size_t cudnnGetCudartVersion(void);
int main(void) { return printf("%zu\n", cudnnGetCudartVersion() / 1000) < 0; }
C
  done
  return 0
}

# cudnn_for TOOLKIT MAJOR HAS_VOLTA prints the folder of a cuDNN, 9.8 or later, that goes with that
# CUDA. One that was built for another CUDA would lose the engines that it compiles at run time.
cudnn_for() {
  local folder version built_for
  for folder in "${CUDNN_ROOT:-$1}" /usr/local /usr; do
    version=$(cat "$folder"/include/{,*-linux-gnu/}cudnn_version.h 2>/dev/null |
      awk '$1 == "#define" && $2 ~ /^CUDNN_(MAJOR|MINOR)$/ {printf "%s.", $3}') || true
    is_at_least "${version}0" 9.8 || continue
    built_for=$(cuda_major_of_cudnn "$folder")
    if [[ ${built_for:-$2} != "$2" ]]; then
      say "the cuDNN in $folder is for CUDA $built_for, and so cannot go with the CUDA $2 in $1"
    elif $3 && is_at_least "${version}0" 9.11; then
      say "the cuDNN in $folder is newer than 9.10, the last that runs on a V100"
    else
      echo "$folder"
      return
    fi
  done
  return 1
}

# find_installed_toolkit NEWEST HAS_VOLTA looks for one that has cuDNN, takes g++ 14, and is of that
# major version at most.
find_installed_toolkit() {
  local newest=$1 nvcc folder version
  for nvcc in "${CUDA_HOME:-}/bin/nvcc" "$(type -P nvcc)" /usr/local/cuda/bin/nvcc; do
    [[ -x $nvcc ]] || continue
    folder=$(dirname "$(dirname "$(realpath "$nvcc")")")
    version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
    if is_at_least "$version" 12.8 && ((${version%%.*} <= newest)) &&
      cudnn=$(cudnn_for "$folder" "${version%%.*}" "$2"); then
      toolkit=$folder
      return
    fi
  done
  return 1
}

# ensure_toolkit CAPABILITY... sets $toolkit and $cudnn to the folders of ones that serve the driver
# and those GPUs. It installs them if it must.
ensure_toolkit() {
  local major capability has_volta=false
  major=$(driver_cuda_major)
  for capability; do
    if ((capability >= 70 && capability < 75)); then has_volta=true major=12; fi
  done
  if [[ ${LAYER_BENCH_CUDA:-} != conda ]] && find_installed_toolkit "$major" $has_volta; then
    return
  fi
  toolkit=${environments:?}/cuda$major
  cudnn=$toolkit
  ensure_environment "$toolkit" "${root:?}/scripts/environments/cuda$major.yml"
}

# architectures_for NVCC CAPABILITY... prints CMake's list for those GPUs, with the newest one's PTX
# for later ones. It prints nothing, which means every architecture, if nvcc does not know them all.
architectures_for() {
  local known capability list=
  known=$("$1" --list-gpu-code 2>/dev/null || true)
  shift
  for capability; do
    ((capability >= 70)) || continue
    grep -qx "sm_$capability" <<<"$known" || return 0
    list+="$capability-real;"
  done
  echo "${list%-real;}"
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
