#!/usr/bin/env bash
# Runs every benchmark, and fails if any misses a goal. bench/fetch.sh gets the inputs.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

scripts/install-packages.sh bench test && scripts/build.sh &&
    cmake --build build --target fatscan_floor || exit
status=0
for script in answers speed kernels archives scaling; do
    "bench/$script.sh" || status=1
done
exit $status
