#!/usr/bin/env bash
# run.sh Python|SlowPython BUILD. The quick tests take the package from the checkout, and have no
# PyTorch. The slow ones take it from a wheel, in a virtual environment that has.
set -euo pipefail

root=$(dirname "$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")")
# shellcheck source=scripts/toolchain.sh
source "$root/scripts/toolchain.sh"

exclusively ensure_environment "$environments/python" "$root/scripts/environments/python.yml"
python=$environments/python/bin/python
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PYTHONDONTWRITEBYTECODE=1
tests=("$root"/tests/python/test_{package,kernels}.py)

if [[ $1 == Python ]]; then
  cp -r "$root/python/layer_bench" .
  ln -s "$2" layer_bench/native
  export PYTHONPATH=$scratch
else
  "$python" -m venv "$environments/torch"
  python=$environments/torch/bin/python
  "$python" -m pip install --quiet cloudpickle pandas pytest threadpoolctl torch torchvision
  "$python" -m pip wheel --quiet --no-deps "$root"
  "$python" -m pip install --quiet --no-deps --force-reinstall ./layer_bench-*.whl
  tests+=("$root"/tests/python/test_{torch,wheel}.py)
fi
"$python" -m pytest -q -p no:cacheprovider "${tests[@]}"
