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

tools/conformance/run --python "$python" --seed 1 --cases 200
tools/conformance/run --python "$python" --seed 1 --cases 100 --policy safe
