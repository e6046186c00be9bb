#!/usr/bin/env bash
# Real pre-commit, actionlint, check-jsonschema, zsh and fish take what is made for them.
set -euo pipefail
# shellcheck source=tools/dev/setup/python.sh
source tools/dev/setup/python.sh

doors=$(doors_environment)
tools/run --version
export PROFSIM=$root/build/release/bin/profsim
PATH=${PROFSIM%/*}:$doors/bin:$PATH python -B tests/tools/doors/doors_test.py
