#!/usr/bin/env bash
# sources.sh THIRD-PARTY-FOLDER OUTPUT: downloads the source of each library whose notice names the
# LGPL, to be published beside a wheel or a .deb. Needs deb-src lines in apt's sources.
set -euo pipefail
notices=$(realpath "$1")
mkdir -p "$2"
cd "$2"
grep '^| lib' "$notices/README.md" | while read -r _ name _ _ _ source _; do
    if grep -qE 'LGPL|Lesser General' "$notices/$name.copyright"; then
        apt-get source --download-only --only-source "$source" </dev/null
    fi
done
