#!/usr/bin/env bash
# The installed package as its users meet it, built with CUDA and then without: the examples, and `record`.
set -euo pipefail
# shellcheck source=tools/dev/setup/common.sh
source tools/dev/setup/common.sh

scratch=$(mktemp -d)
# Switching CUDA off and on recompiles next to nothing, which a second build tree would.
switch_cuda() { cmake --preset release --log-level=WARNING -DPROFSIM_CUDA="$1" >/dev/null; }
trap 'switch_cuda AUTO; rm -rf "$scratch"' EXIT

install_and_build_examples() {
  prefix=$scratch/$1/prefix examples=$scratch/$1/examples
  switch_cuda "$1"
  build release
  cmake --install build/release --prefix "$prefix" >/dev/null
  CFLAGS='-std=c99 -Wall -Wextra -Wpedantic -Werror' \
    cmake -S profiler/examples -B "$examples" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" --log-level=WARNING
  cmake --build "$examples"
  "$examples/plain_c" "$examples/traces" | grep -x 'slope 3.000'
  grep -q '"steps": \[3, 4, 5\]' "$examples"/traces/*.train-3.pt.trace.json
  if ldd "$prefix/bin/profsim" "$examples/plain_c" | grep -E 'libcu(da|pti)'; then exit 1; fi
}

# expect_no_gpu WORDS COMMAND...: the command must exit 3, and say the words.
expect_no_gpu() {
  local words=$1 status=0
  shift
  "$@" 2>"$scratch/errors" || status=$?
  grep -F "$words" "$scratch/errors"
  ((status == 3))
}

record_on_gpu() { "$prefix/bin/profsim" record profiler/examples/three-phases.yaml --device cuda --out "$scratch/gpu"; }

if command -v nvcc >/dev/null; then
  install_and_build_examples ON
  if [[ -e /dev/nvidiactl ]]; then
    "$examples/fit_line" "$scratch/line"
    record_on_gpu
  else
    expect_no_gpu 'not profiling: no ' "$examples/fit_line" "$scratch/line"
    # Only the back end, inside the installed module, says it this way.
    expect_no_gpu 'cuda: no NVIDIA driver: ' record_on_gpu
    say "skipped: running the CUDA example and workloads, as there is no GPU"
  fi
else
  say "skipped: the CUDA build, as there is no nvcc"
fi

install_and_build_examples OFF
[[ ! -e $examples/fit_line ]]
expect_no_gpu 'built without its CUDA workloads' record_on_gpu
