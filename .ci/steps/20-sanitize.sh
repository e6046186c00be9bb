#!/usr/bin/env bash
# The tests again, built by clang under ASan and UBSan.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

build sanitize
# The leak checker guesses where a loaded module's thread-local block ends, and crashes when malloc happens to put that
# block 16 bytes into a page.
export ASAN_OPTIONS=intercept_tls_get_addr=0
# Tests labelled "outside" build other projects, with no sanitizer.
ctest --preset sanitize --parallel "$(nproc)" --label-exclude outside
