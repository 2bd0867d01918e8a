#!/usr/bin/env bash
# check-notices.sh FOLDER LIBRARY...: fails unless FOLDER, as notices.sh wrote it, has each library's
# notice and the licences that the notice points to. A name may be auditwheel's: libelf-1a2b.so.1.
set -euo pipefail
folder=$1
shift
status=0
for library; do
    name=${library##*/}
    notice=$folder/${name%%[-.]*}.copyright
    if [[ ! -s $notice ]]; then
        echo "no notice for $name in $folder" >&2
        status=1
        continue
    fi
    while read -r text; do
        [[ -s $folder/$text ]] || { echo "$notice points to $text, which is missing" >&2 && status=1; }
    done < <(grep -o 'common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$notice")
done
if grep MISSING "$folder/README.md" >&2; then status=1; fi
exit $status
