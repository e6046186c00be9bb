#!/usr/bin/env bash
# The HTML report in a real browser. tools/test skips this where Chromium is missing; here that is a failure.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

require_packages browser
build release profsim
python3 -B tests/tools/page/page_test.py build/release/bin/profsim
