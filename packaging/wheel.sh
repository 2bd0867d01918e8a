#!/usr/bin/env bash
# wheel.sh [FOLDER]: builds a wheel that needs no system package into FOLDER (dist).
# Needs: pip install auditwheel patchelf
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

"$root/scripts/install-packages.sh" build
plain=$(mktemp -d)
trap 'rm -rf "$plain"' EXIT
pip wheel --quiet --no-deps --wheel-dir "$plain" "$root"
auditwheel repair --plat auto --wheel-dir "$plain/repaired" "$plain"/*.whl

# auditwheel also copies in the libraries that ours need, which the build does not know of.
python3 -m zipfile --extract "$plain"/repaired/*.whl "$plain/files"
"$root/packaging/check-notices.sh" "$plain"/files/*.data/data/share/doc/fatscan/third-party \
    "$plain"/files/fatscan.libs/*
mkdir -p "${1:-$root/dist}"
mv "$plain"/repaired/*.whl "${1:-$root/dist}"
