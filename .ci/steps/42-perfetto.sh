#!/usr/bin/env bash
# Perfetto's own trace processor loads the traces that the recorder's tests and `profsim record` write.
set -euo pipefail
# shellcheck source=tools/dev/setup/python.sh
source tools/dev/setup/python.sh

require_packages node
viztracer=$(perfetto_environment)
build release
traces=$(mktemp -d)
trap 'rm -rf "$traces"' EXIT

# Left out are the tests that write a hundred traces of one kind.
for program in build/release/bin/{recorder,cupti,gpu}_tests; do
  [[ -x $program ]] || continue
  PROFSIM_KEEP_TRACES=$traces RC_PARAMS='seed=1 max_success=5' "$program" --gtest_brief=1 \
    --gtest_filter='-*WaitForTheWriter*:*FailureAtEachCall*:*MoreStepsThanFit*:Exit.*:Gpu/*'
done
node tests/support/trace_reading/load_in_perfetto.js "$viztracer"/lib/python*/site-packages/viztracer/web_dist/v47* "$traces"
