#!/usr/bin/env bash
# The file readers under libFuzzer, briefly.
set -euo pipefail

tests/sim/readers/fuzz/run --brief 2>&1 | grep -vE '^#[0-9]+\s+(NEW|REDUCE)|NEW_FUNC'
