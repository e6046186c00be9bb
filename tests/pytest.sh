#!/usr/bin/env bash
# Runs the Python tests in $PROFSIM_PYTHON, which has the wheel, PyTorch and Lightning. Arguments go to pytest.
set -euo pipefail

if [[ -z ${PROFSIM_PYTHON:-} ]]; then
  echo "skipped: PROFSIM_PYTHON names no Python with PyTorch; .ci/steps/60-python.sh makes one and runs these"
  exit 77
fi
cd "$(dirname "$0")/.."
exec "$PROFSIM_PYTHON" -m pytest -q "$@"
