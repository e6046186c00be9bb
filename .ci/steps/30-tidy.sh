#!/usr/bin/env bash
# clang-tidy on all C++, tests too. Arguments narrow it to the units whose path matches: `30-tidy.sh sim_world`.
set -euo pipefail
# shellcheck source=tools/setup/common.sh
source tools/setup/common.sh

cmake --preset sanitize --log-level=WARNING >/dev/null
# Each unit includes a folder's sources, so the header filter is what selects them.
sed -n 's/^ *"file": "\(.*\.c\(pp\|xx\)\)",\?$/\1/p' build/sanitize/compile_commands.json | sort -u |
  grep -E "^$root/.*(${1:-.})" |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build/sanitize --quiet --config-file=.clang-tidy \
    --header-filter="^$root/(profiler|sim|tests|tools)/" 2> >(grep -v ' generated\.$' >&2)
