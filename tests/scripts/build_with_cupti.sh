#!/usr/bin/env bash
# build_with_cupti.sh FOLDER VERSION... makes FOLDER/VERSION: a copy of the program whose CUPTI plugin
# is built with that version's headers, and in cupti/ that version's libraries.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"

folder=$1
shift
machine=$(uname -m)
use_own_tools
for version; do
  prefix=$environments/cupti$version
  echo dependencies: >"$folder/cupti.yml"
  printf "  - %s=$version\n" cuda-cupti-dev cuda-cudart-dev "cuda-crt-dev_linux-${machine/x86_/}" \
    >>"$folder/cupti.yml"
  exclusively ensure_environment "$prefix" "$folder/cupti.yml"
  target=("$prefix"/targets/*-linux)
  mkdir "$folder/$version"
  cp -a "$build"/{bin,lib,share} "$folder/$version"
  ln -s "${target[0]}/lib" "$folder/$version/cupti"
  printf '#include "%s"\n' "$root"/counters/cupti/*.cpp |
    g++ -std=c++20 -shared -fPIC -x c++ - -o "$folder/$version/lib/liblayer_bench_cupti.so" \
      -I "$root" -isystem "$tools/include" -isystem "${target[0]}/include" \
      -L "$build/lib" -L "$tools/lib" -L "${target[0]}/lib" -llayer_bench_layers -lfmt -lcupti
done
