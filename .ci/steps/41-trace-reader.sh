#!/usr/bin/env bash
# A real reader loads the traces that `profsim record` writes.
set -euo pipefail
# shellcheck source=tools/dev/setup/python.sh
source tools/dev/setup/python.sh

reader=$(trace_reader_environment)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tools/run record profiler/examples/three-phases.yaml --gzip --out "$scratch/traces" --format json >"$scratch/report.json"
"$reader/bin/python" tests/support/trace_reading/load_in_tensorboard.py "$scratch/report.json"
