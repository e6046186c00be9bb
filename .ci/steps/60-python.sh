#!/usr/bin/env bash
# The wheel, its types and its tests, and conformance, all on the newest measured PyTorch and Lightning.
set -euo pipefail
# shellcheck source=tools/setup/python.sh
source tools/setup/python.sh

python=$(package_stack "" "")
export PROFSIM_PYTHON=$python PROFSIM=${python%/*}/profsim

# mypy spends its time reading PyTorch, on the core that the tests leave free.
"$python" -m mypy --cache-dir build/mypy &
types=$!
bash tests/python/run.sh
wait "$types"
# One at a time, since several of these scripts share a name.
for script in tools/bench/*/*.py; do "$python" -m mypy --cache-dir build/mypy "$script"; done

# Only pip builds the binding, so it has no compile command. clang 14 cannot read the newest Python's headers.
require_packages python
clang-tidy --quiet --header-filter="/tools/python/" tools/python/native/*.cpp -- -std=c++20 \
  -I{profiler,sim}/include -Iprofiler/src -Isim -Itools -isystem /usr/include/python3.11 \
  -isystem "$("$python" -m nanobind --include_dir)"


tools/conformance/run --python "$python" --seed 1 --cases 200
tools/conformance/run --python "$python" --seed 1 --cases 100 --policy safe
