#!/usr/bin/env bash
# The recorder and the CUPTI back end under TSan. They are the only code with threads of its own.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

cmake --preset sanitize -B build/threads --log-level=WARNING -DCMAKE_CXX_FLAGS=-fsanitize=thread \
  -DCMAKE_CXX_FLAGS_DEBUG=-gline-tables-only -DPROFSIM_BUILD_SIM=OFF -DPROFSIM_BUILD_CLI=OFF >/dev/null
programs=(recorder_tests)
if [[ -d build/threads/tests/profiler/cupti/suite ]]; then
  programs+=(cupti_tests)
else
  say "skipped: the CUPTI back end under TSan, as there is no CUDA toolkit"
fi
cmake --build build/threads --parallel "$(nproc)" --target "${programs[@]}"
for program in "${programs[@]}"; do
  RC_PARAMS=seed=1 "build/threads/bin/$program" --gtest_brief=1
done
