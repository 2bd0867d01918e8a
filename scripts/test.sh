#!/usr/bin/env bash
# test.sh [--sanitize] [ARGUMENT...]: installs what is missing, builds, and runs the tests.
# --sanitize builds with ASan and UBSan, which takes several times as long.
# Other arguments go to Criterion, such as --filter 'corpus/*'.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=build-test
sanitizers=
if [[ ${1:-} == --sanitize ]]; then
    folder=build-sanitized
    sanitizers=address,undefined
    shift
fi

scripts/install-packages.sh build test
cmake -B $folder -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O1 ${sanitizers:+-g1}" -DFATSCAN_WERROR=ON \
    -DFATSCAN_SANITIZE=$sanitizers -DCMAKE_RULE_MESSAGES=OFF --log-level=WARNING
cmake --build $folder --parallel "$(nproc)"
# Without abort_on_error, Criterion prints a leak and still exits 0.
ASAN_OPTIONS=abort_on_error=1 $folder/fatscan_tests "$@"
