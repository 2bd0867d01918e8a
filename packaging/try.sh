#!/usr/bin/env bash
# Installs fatscan in each of its ways, outside the checkout, and uses each as a new user would.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root/corpus/cases/sass-61-75-86" app

# exits STATUS COMMAND...
exits() {
    local status=0
    "${@:2}" >output 2>&1 || status=$?
    ((status == $1)) && return
    cat output
    echo "exit $status, not $1: ${*:2}" >&2
    return 1
}

try_prefix() {
    exits 0 "$1/bin/fatscan" app --target 6.1,7.5,8.6
    exits 1 "$1/bin/fatscan" app --target H100
    grep -q 'no-kernel-image' output
    exits 0 man --warnings -l "$1/share/man/man1/fatscan.1"
    grep -q -- '--fail-on' output
    if grep -q 'warning:' output; then return 1; fi
    try_completion "$1/share"
    try_cmake_package "$1"
    try_notices "$1/share/doc/fatscan/third-party"
    echo "ok: $1"
}

# The linker's map says what went into the program, whatever the build believes. The compiler's and
# the C library's start-up code ask for no notice.
try_notices() {
    local linked
    mapfile -t linked < <(grep -oE '^/[^ (]+\.a\(' link.map | tr -d '(' | sort -u |
        grep -vE '/lib(gcc|c_nonshared|fatscan_core)\.a$')
    ((${#linked[@]}))
    exits 0 "$root/packaging/check-notices.sh" "$1" "${linked[@]}"
    exits 1 "$root/packaging/check-notices.sh" "$1" libunheard.a
    rm -f fatscan
    exits 0 sh "$1/relink.sh"
    exits 0 ./fatscan app --target 6.1
}

try_completion() {
    # shellcheck disable=SC2016
    exits 0 bash -c 'source "$0"; COMP_WORDS=(fatscan list --form) COMP_CWORD=2
        _fatscan fatscan --form list; [[ ${COMPREPLY[*]} == --format ]]' \
        "$1/bash-completion/completions/fatscan"
    # shellcheck disable=SC2016
    exits 0 zsh -fc 'compdef() { :; }; source $0; _fatscan_choose list 3 "" --format
        [[ $reply == " text json" ]]' "$1/zsh/site-functions/_fatscan"
}

try_cmake_package() {
    rm -rf user && mkdir user
    cat >user/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(fatscan REQUIRED)
add_library(kernels STATIC "$root/corpus/cases/object.o")
set_target_properties(kernels PROPERTIES LINKER_LANGUAGE C)
fatscan_check(TARGET kernels GPUS \${GPUS} DRIVER 580 STRICT)
END
    exits 0 cmake -S user -B user/build -DCMAKE_PREFIX_PATH="$1" -DGPUS='8.0;RTX 3090'
    exits 0 cmake --build user/build
    exits 0 cmake user/build -DGPUS='8.0;T4'
    exits 2 cmake --build user/build
    grep -q 'no code for 7.5' output
    # The failed library must not be left behind to look up to date.
    exits 2 cmake --build user/build
}

LDFLAGS=-Wl,-Map=$work/link.map exits 0 "$root/scripts/build.sh" "$work/build"
exits 0 cmake --install build --prefix "$work/prefix"
try_prefix "$work/prefix"

exits 0 cpack --config build/CPackConfig.cmake
dpkg-deb --field fatscan_*.deb Depends | grep -q libelf
dpkg-deb --extract fatscan_*.deb deb
try_prefix "$work/deb/usr"

exits 0 "$root/packaging/wheel.sh" "$work/wheels"
python3 -m venv environment
exits 0 environment/bin/pip install --no-index wheels/*.whl
try_prefix "$work/environment"
exits 1 environment/bin/python -m fatscan app --target H100
exits 0 environment/bin/python -c 'import fatscan; assert fatscan.check("app", targets=["T4"])'
# The wheel may take only the C library and zlib from the system.
ldd environment/lib/python*/site-packages/fatscan.scripts/fatscan >output
if grep -Ev 'fatscan\.libs|linux-vdso|ld-linux|lib(c|m|z|rt|dl|pthread)\.so' output; then exit 1; fi

export GITHUB_STEP_SUMMARY=$work/summary INPUT_PATHS=$'\nap*\n'
INPUT_TARGETS='T4, RTX 3090' exits 0 "$root/packaging/action.sh" build/fatscan
INPUT_TARGETS=H100 INPUT_DRIVER=535 exits 1 "$root/packaging/action.sh" build/fatscan
grep -q '^::error' output
grep -q 'no-kernel-image' summary
exits 2 "$root/packaging/action.sh" build/fatscan
echo "ok: the GitHub Action"
