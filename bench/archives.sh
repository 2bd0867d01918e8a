#!/usr/bin/env bash
# Times wheels, tars, packages, images and a large folder beside the tools that merely read them.
# The inputs that it makes (about 13 GB) are kept in $PACKED. Needs the `bench` and `test` packages of
# scripts/packages.txt.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
PACKED=${PACKED:-$INPUTS/packed}
check="$FATSCAN --target 7.5,8.6,9.0"
libraries=(libcufft.so.12 libcusparse.so.12 libcusolver.so.12 libcurand.so.10 libcusolverMg.so.12)
small=$root/corpus/cases/sass-61-75-86

# made NAME: runs make_NAME, which writes the path that it is given, unless an earlier run has.
made() {
    [[ -e $PACKED/$1 ]] && return
    mkdir -p "$PACKED"
    rm -rf "$PACKED/part.$1"
    "make_${1//./_}" "$PACKED/part.$1"
    mv "$PACKED/part.$1" "$PACKED/$1"
}

# shellcheck disable=SC2317 # called by name
{
    make_libraries_whl() { (cd "$CUDA_LIB" && zip -q "$1" "${libraries[@]}"); }
    make_libraries_tgz() { tar -C "$CUDA_LIB" -chzf "$1" "${libraries[@]}"; }
    make_libraries_tzst() { igzip -dc <"$PACKED/libraries.tgz" | zstd -q -o "$1"; }
    make_curand_txz() { tar -C "$CUDA_LIB" -ch libcurand.so.10 | xz -1 -T1 >"$1"; }
    make_curand_blocks() { xz -dc <"$PACKED/curand.txz" | xz -1 -T2 >"$1"; }
    make_curand_tbz() { xz -dc <"$PACKED/curand.txz" | bzip2 >"$1"; }
    make_libraries_frames() { igzip -dc <"$PACKED/libraries.tgz" | pzstd -q -c >"$1"; }
    make_libraries_sqsh() {
        igzip -dc <"$PACKED/libraries.tgz" | mksquashfs - "$1" -tar -quiet -no-progress
    }
    make_tree_whl() { (cd "$PACKED/tree" && zip -qr "$1" .); }
    make_tree_tgz() { tar -C "$PACKED/tree" -czf "$1" .; }
    make_saved_tar() { skopeo --insecure-policy copy -q "oci:$PACKED/image:v" "docker-archive:$1"; }

    # 70,000 source files of 2 to 8 KB in 3,500 folders.
    make_tree() {
        mkdir -p "$1"/{1..70}/{1..50}
        cat "$root"/src/*/*.c | awk -v top="$1" '{ line[NR] = $0 } END {
            for (n = 0; n < 70000; n++) {
                path = top "/" (n % 70 + 1) "/" (int(n / 70) % 50 + 1) "/file" n ".c"
                for (i = 0; i < 50 + n % 150; i++) print line[(n * 37 + i) % NR + 1] >path
                close(path)
            } }'
    }

    make_image() {
        umoci init --layout "$1"
        umoci new --image "$1:v"
        umoci insert --rootless --image "$1:v" "$PACKED/tree" /usr/src
        umoci insert --rootless --image "$1:v" "$(realpath "$CUDA_LIB")" /usr/local/cuda/lib64
        umoci insert --rootless --image "$1:v" "$INPUTS/cuda11.8/lib" /opt/old/lib
        umoci gc --layout "$1"
    }
}

for name in libraries.whl libraries.tgz libraries.tzst curand.txz tree tree.whl tree.tgz image \
    saved.tar curand.blocks curand.tbz libraries.frames libraries.sqsh; do
    made "$name"
done

heading "Wheels, against unzip -t"
peer "unzip -tq $PACKED/libraries.whl"
row "Five large libraries" 4 "$check $PACKED/libraries.whl"
for wheel in "$INPUTS"/wheels/*.whl "$PACKED/tree.whl"; do
    peer "unzip -tq $wheel"
    name=$(basename "$wheel")
    row "${name%%-*}" - "$check $wheel"
done

heading "Compressed tars, against their decompressors"
peer "gzip -t $PACKED/libraries.tgz"
row "Five large libraries, gzip -t" 2 "$check $PACKED/libraries.tgz"
peer "igzip -t <$PACKED/libraries.tgz"
row "Five large libraries, igzip -t" 0.8 "$check $PACKED/libraries.tgz"
peer "igzip -t <$PACKED/tree.tgz"
row "70,000 small files, igzip -t" 0.8 "$check $PACKED/tree.tgz"
peer "zstd -tq $PACKED/libraries.tzst"
row "Five large libraries, zstd -t" - "$check $PACKED/libraries.tzst"
peer "xz -t $PACKED/curand.txz"
row "cuRAND, xz -t" - "$check $PACKED/curand.txz"

heading "Formats that are decompressed on all cores, against their decompressors on one"
peer "bzip2 -t $PACKED/curand.tbz"
row "cuRAND, bzip2" 1.5 "$check $PACKED/curand.tbz"
peer "xz -T1 -t $PACKED/curand.blocks"
row "cuRAND, written by xz -T2" 1.5 "$check $PACKED/curand.blocks"
peer "zstd -tq $PACKED/libraries.frames"
row "Five large libraries, written by pzstd" - "$check $PACKED/libraries.frames"
peer "igzip -t <$PACKED/libraries.tgz"
row "Five large libraries, SquashFS against igzip -t" - "$check $PACKED/libraries.sqsh"

image_bytes=$(stat -c %s "$PACKED/saved.tar")
# The goal for memory leaves room for the largest cubin that the check opens.
most_mebibytes=$("$FATSCAN" list "$PACKED/saved.tar" -f json |
    jq '[.images[] | select(.arch | test("^sm_(75|80|86|90)$")).size] | max / 1048576 + 120 | floor')
# Notes the last row's speed and memory, and holds them against the goals.
image_figures() {
    local speed
    speed=$(awk -v bytes="$image_bytes" -v s="$seconds" 'BEGIN { printf "%d", bytes / s / 1e6 }')
    figures+=("$1: $speed MB/s, $mebibytes MiB")
    ((speed > 2 * 172 && mebibytes < most_mebibytes)) || shortfalls=$((shortfalls + 1))
}
figures=()
heading "An image of $((image_bytes / 1000000)) MB, against igzip -t on its layers"
peer "find $PACKED/image/blobs -type f -size +100k -exec cat {} + | igzip -t"
row "OCI layout, gzip layers" 0.8 "$check $PACKED/image"
image_figures "OCI layout"
row "OCI archive, through a pipe" 0.8 "tar -C $PACKED/image -c . | $check -"
image_figures "OCI archive, through a pipe"
row "docker save file" - "$check $PACKED/saved.tar"
image_figures "docker save file"
row "docker save, through a pipe" - "cat $PACKED/saved.tar | $check -"
image_figures "docker save, through a pipe"
printf '\nGoals: more than 344 MB/s, under %d MiB\n' "$most_mebibytes"
printf '%s\n' "${figures[@]}"

heading "A folder of 70,000 files, against reading each one's first block"
peer "find $PACKED/tree -type f -exec head -qc 4096 {} +"
row "No device code" 0.5 "$check $PACKED/tree"

heading "A small program, against cuobjdump -lelf on the bare program"
RUNS=300
peer "$CUOBJDUMP -lelf $small"
row "Bare" 0.67 "$check $small"
cp "$small" "$scratch/app"
(cd "$scratch" && zip -q app.whl app && tar czf app.tgz app)
row "In a wheel" - "$check $scratch/app.whl"
row "In a tar.gz" - "$check $scratch/app.tgz"
finish
