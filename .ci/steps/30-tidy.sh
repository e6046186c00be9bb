#!/usr/bin/env bash
# clang-tidy on all C++, tests too. Arguments narrow it to the units whose path matches: `30-tidy.sh sim_world`.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

linters=$(tidy_environment)
# A tree of its own, never built, so that this need not wait for the sanitizers' build.
cmake --preset sanitize -B build/tidy --log-level=WARNING >/dev/null
PATH=$linters/bin:$PATH python3 .ci/tidy.py build/tidy "$cache/tidy" "${1:-.}"
