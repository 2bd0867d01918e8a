#!/bin/bash
# Builds the cases of corpus/formats into OUT.
#
# usage: build.sh CUDA-12.4 CUDA-13.4 OUT
#
# The first two are toolkit prefixes. That of 13.4 needs tileiras and lib/libcudart.so.13.
set -euo pipefail

usage="usage: build.sh CUDA-12.4 CUDA-13.4 OUT"
old=$(realpath "${1:?$usage}")
new=$(realpath "${2:?$usage}")
mkdir -p "${3:?$usage}"
out=$(realpath "$3")
probe=$(realpath "$(dirname "$0")/../src/probe.cu")

work=$(mktemp -d -p /tmp)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$probe" .
export PATH=$new/bin:$PATH

# fatbin NAME OPTIONS...
fatbin() {
    fatbinary -64 --create="$out/$1.fatbin" "${@:2}"
}

# link_program NAME TOOLKIT OBJECTS...
link_program() {
    g++ "${@:3}" "$2"/lib/libcudart.so.1? -s -o "$out/$1"
}

for sm in 75 80; do "$old/bin/nvcc" -ptx -arch=compute_$sm probe.cu -o $sm.ptx; done
for sm in 80 90; do "$old/bin/nvcc" -cubin -arch=sm_$sm probe.cu -o $sm.cubin; done

nvcc --concat -fatbin probe.cu -gencode=arch=compute_80,code=sm_80 \
    -gencode=arch=compute_90,code=sm_90 -o "$out/concat-sass.fatbin"
fatbin concat-ptx --concat --image3=kind=ptx,sm=75,file=75.ptx --image3=kind=ptx,sm=80,file=80.ptx
fatbin concat-sass-plain-ptx --concat --image3=kind=elf,sm=80,file=80.cubin \
    --image3=kind=elf,sm=90,file=90.cubin --image3=kind=ptx,sm=80,file=80.ptx
# Every kind of text that an inner header can carry: a source's name, options, and those of sm_100.
nvcc --concat -fatbin -lineinfo -rdc=true -compress-mode speed probe.cu \
    '-gencode=arch=compute_80,code=[sm_80,compute_80]' \
    '-gencode=arch=compute_100a,code=[sm_100a,compute_100a]' \
    -gencode=arch=compute_120,code=sm_120 -o "$out/concat-tails.fatbin"

cat >tile.cu <<'EOF'
#include <cuda_tile.h>
extern "C" __tile_global__ void probe(int *out) { *out = 42; }
EOF
tile=(-std=c++20 --enable-tile)
nvcc "${tile[@]}" -tilebc -arch=sm_80 tile.cu -o "$out/bare.tilebc"
nvcc "${tile[@]}" -tilefatbin -arch=sm_90 tile.cu -o "$out/tile-sass-90.fatbin"
fatbin tile-80 --image3=kind=tileir,sm=80,file="$out/bare.tilebc"
fatbin tile-and-ptx --image3=kind=tileir,sm=90,file="$out/bare.tilebc" \
    --image3=kind=ptx,sm=80,file=80.ptx
# A file without tile kernels still gets a second fatbin: empty for 7.5, and with a dummy for 8.0.
for sm in 75 80; do
    nvcc "${tile[@]}" -c -gencode=arch=compute_$sm,code=sm_$sm probe.cu -o "$out/tile-unused-$sm.o"
done

# Two units ask one template kernel for its architecture, and the linker keeps one of the answers.
cat >shared.h <<'EOF'
template <class T> __global__ void probe() {}
inline int architecture() {
    cudaFuncAttributes attributes{};
    cudaFuncGetAttributes(&attributes, probe<void>);
    return attributes.ptxVersion;
}
EOF
cat >first.cu <<'EOF'
#include "shared.h"
__global__ void work(int *out, int sm) { *out = sm; }
int main() { work<<<1, 1>>>(nullptr, architecture()); }
EOF
printf '#include "shared.h"\nint other() { return architecture(); }\n' >second.cu
"$old/bin/nvcc" -c first.cu -gencode=arch=compute_75,code=compute_75
"$old/bin/nvcc" -c second.cu -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=sm_90
link_program template-in-two-units "$old" second.o first.o

# The shape of CUB's names, with none of its code.
cat >cub.cu <<'EOF'
namespace cub {
inline namespace CUB_200802_SM_900 {
template <class T> __global__ void EmptyKernel() {}
template <class T> __global__ void Reduce(T *out) { *out = 1; }
}
}
int main() {
    cudaFuncAttributes attributes{};
    cudaFuncGetAttributes(&attributes, cub::EmptyKernel<void>);
    cub::Reduce<int><<<1, 1>>>(nullptr);
}
EOF
echo '__global__ void low(int *out) { *out = 1; }' >low.cu
"$old/bin/nvcc" -dc low.cu -gencode=arch=compute_80,code=sm_90
"$old/bin/nvcc" -dc cub.cu -gencode=arch=compute_90,code=sm_90
"$old/bin/nvcc" -dlink cub.o low.o -gencode=arch=compute_90,code=sm_90 -L"$old/lib" -o link.o
link_program cub-lowered "$old" cub.o low.o link.o
# A link for 8.0 only, so that the driver of a 9.0 GPU links the inputs itself.
"$old/bin/nvcc" -dc low.cu -arch=sm_80
"$old/bin/nvcc" -dlink cub.o low.o -arch=sm_80 -L"$old/lib" -o link.o 2>/dev/null
link_program cub-relinked "$old" cub.o low.o link.o
