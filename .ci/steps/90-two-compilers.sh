#!/usr/bin/env bash
# GCC's optimised build and clang's sanitized one must simulate the same events.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

for preset in release sanitize; do
  build "$preset" event_log
  "build/$preset/bin/event_log" >"build/$preset/events.log"
done
[[ -s build/release/events.log ]]
cmp build/{release,sanitize}/events.log
say "both compilers give the same $(wc -l <build/release/events.log) lines of events"
