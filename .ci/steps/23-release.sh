#!/usr/bin/env bash
# What a release publishes, built by conda-forge's newest GCC, and used where none of the build's tools are.
set -euo pipefail
# shellcheck source=tools/dev/setup/python.sh
source tools/dev/setup/python.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tools/package "$scratch/release"
wheel=$(echo "$scratch"/release/profsim-*-cp312-abi3-manylinux_2_28_*.whl)
command=$scratch/release/profsim

(($(stat -c %s "$wheel") < 10 * 1000 * 1000))
"$(environment_folder release)/bin/auditwheel" show "$wheel" | tr '\n' ' ' | grep -E 'platform tag: "manylinux_2_(1.|2[0-8])_'
python3 -m zipfile --extract "$wheel" "$scratch/wheel"
if readelf -d "$command" "$scratch"/wheel/profsim/*.so | grep -E 'NEEDED|R(UN)?PATH' |
  grep -vE '\[(lib(c|m|dl|rt|pthread)\.so|ld-linux)'; then
  say "the release needs those, which a machine may lack"
  exit 1
fi

"$command" test scenarios | tail -n 1
stack=$(real_stack "" "")
"$stack" -m venv --system-site-packages "$scratch/user"
"$scratch/user/bin/pip" install --quiet --no-index "$wheel"
mkdir "$scratch/project"
"$scratch/user/bin/python" -I tests/tools/package/use_release.py "$scratch/project"
