#!/usr/bin/env bash
# Builds the command in build-threads with TSan, and runs it with several jobs on each kind of input.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

cmake -B build-threads -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DBUILD_TESTING=OFF \
    -DFATSCAN_SANITIZE=thread --log-level=WARNING
cmake --build build-threads --parallel "$(nproc)" >/dev/null

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Large enough for every part that shares out work: slices, units, images, members and decoders.
generate=$root/tests/support/generate.py
mkdir tree
cp -r "$root/corpus/cases" tree
"$generate" fatbins 2000 many.so
"$generate" large-images 8 images.fatbin
"$generate" ar-members 1500 tree/many.a
"$generate" needs 20 needs.tar
tar xf needs.tar -C tree
{ cat images.fatbin && head -c 32M /dev/zero && cat images.fatbin; } >tree/large.fatbin
cp many.so tree
# Host code with enough functions and bytes that it is searched and walked on several threads.
for n in {1..5000}; do
    printf '.cfi_startproc; call f%d; .fill 2000, 1, 0x90; ret; .cfi_endproc; f%d:\n' "$n" "$n"
done >host.s
echo '.globl main; main: .cfi_startproc; call first; ret; .cfi_endproc' >>host.s
gcc -Wl,-z,noexecstack,--unresolved-symbols=ignore-all -o tree/host host.s \
    "$root/corpus/cases/object.o"
zip -qr1 tree.zip tree
tar c tree | gzip -1 >tree.tar.gz
umoci init --layout image
umoci new --image image:v
umoci insert --rootless --image image:v tree /lib
umoci insert --rootless --image image:v tree/cases /opt

# run INPUT COMMAND...: the corpus has failing and damaged files, so 1 and 3 are as good as 0.
run() {
    local status=0
    rm -rf out
    gzip -dc tree.tar.gz 2>/dev/null |
        TSAN_OPTIONS=halt_on_error=1 "$root/build-threads/fatscan" "${@:2}" "$1" --jobs 4 \
            >report 2>log || status=${PIPESTATUS[1]}
    if [[ $status != [013] || ! -s report ]]; then
        echo "fatscan ${*:2} $1: exit $status"
        cat log
        exit 1
    fi
}

run tree/app0 check --target 9.0
run tree/host check --target 6.1,7.0,7.5
grep -q path: report
for input in tree tree/large.fatbin tree.zip tree.tar.gz image -; do
    run "$input" check --target 7.5,8.0,9.0
    run "$input" list --verbose
    run "$input" kernels
    run "$input" extract --output out
    echo "$input: no race"
done
