#!/usr/bin/env bash
# Formatting, and the linters that need no build.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

tracked '*.cpp' '*.hpp' '*.h' '*.c' '*.cu' | xargs -0 clang-format --dry-run --Werror
# Users' sample scripts are data.
tracked . ':!tests/data' ':!scenarios/examples' | xargs -0 grep -lIZE '^(#!/usr/bin/env bash|# shellcheck shell=bash)' | xargs -0 shellcheck -x

linters=$(conda_environment linters ruff)
"$linters/bin/ruff" check .
"$linters/bin/ruff" format --check .
