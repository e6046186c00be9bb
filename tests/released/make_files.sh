#!/usr/bin/env bash
# Has a released profsim write the files beside this script: make_files.sh PROFSIM
# They stand for what users have stored, so no later build ever rewrites them.
set -euo pipefail
profsim=$(realpath "$1")
cd "$(dirname "$0")"

"$profsim" test --update scenarios
for file in scenarios/*.*; do
  "$profsim" check "$file" --format json >"results/${file##*/}.json" || (($? == 1))
done
"$profsim" record scenarios/safe-phases.yaml --device sim --out traces/safe-phases
"$profsim" record scenarios/lightning-repeat.yaml --device sim --gzip --out traces/lightning-repeat
for folder in traces/*/; do
  "$profsim" audit "${folder%/}" --format json >"${folder%/}.audit"
done
