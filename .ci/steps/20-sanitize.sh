#!/usr/bin/env bash
# The tests again, built by clang under ASan and UBSan.
set -euo pipefail
# shellcheck source=tools/setup/common.sh
source tools/setup/common.sh

build sanitize
# Tests labelled "outside" build other projects, with no sanitizer.
ctest --preset sanitize --parallel "$(nproc)" --label-exclude outside
