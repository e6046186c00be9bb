#!/usr/bin/env bash
# The safe policy under the fuzzer and the whole of `verify`, and then Spin's second opinion.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

require_packages spin
build release profsim spin_agreement
build/release/bin/profsim fuzz --policy safe --seed 1 --cases 2000000 --out build/found
build/release/bin/profsim verify
build/release/bin/spin_agreement
