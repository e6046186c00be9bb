#!/usr/bin/env bash
# Runs the reader's tests in the first Python that has pytest.
set -euo pipefail
cd "$(dirname "$0")/../../../.."

for python in python3 /usr/bin/python3; do
  if "$python" -c 'import pytest' 2>/dev/null; then
    exec "$python" -B -m pytest -q -p no:cacheprovider tests/sim/readers/python
  fi
done
echo "skipped: no python3 here has pytest"
exit 77
