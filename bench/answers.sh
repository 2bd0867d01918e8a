#!/usr/bin/env bash
# Holds `list` against cuobjdump, and the check against what is known of the real inputs.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
vllm=$(echo "$INPUTS"/vllm/lib/python3*/site-packages/vllm)
torch=$INPUTS/libtorch/lib/libtorch_cuda.so

# cuobjdump reads two sections only, drops the f suffix, and in 12.1 gives old cubins a false a.
# It numbers images in another order, so the two lists are compared sorted.
lists_agree() {
    local cuobjdump=$1 file found=0 seen=0 differences=0
    shift
    for file in "$@"; do
        "$FATSCAN" list "$file" -f json >"$scratch/list.json" 2>/dev/null || continue
        jq -r '.images[] | select(.section | IN(".nv_fatbin", "__nv_relfatbin"))
            | select(.kind | IN("sass", "ptx")) | "\(.kind) \(.arch | sub(".*_"; ""))"' \
            "$scratch/list.json" | sed -E 's/f$//; s/ ([56].)a$/ \1/' | sort >"$scratch/ours"
        "$cuobjdump" -all -lelf -lptx "$file" 2>/dev/null |
            sed -nE 's/^ELF .*sm_([0-9]+a?)f?\.cubin$/sass \1/p; s/^PTX .*sm_([0-9]+a?)f?\.ptx$/ptx \1/p' |
            sed -E 's/ ([56].)a$/ \1/' | sort >"$scratch/theirs" || true
        differences=$((differences + $(comm -3 "$scratch"/{ours,theirs} | wc -l)))
        seen=$((seen + $(wc -l <"$scratch/theirs")))
        found=$((found + $(jq '.images | length' "$scratch/list.json")))
    done
    expect "Differences in the $seen images that cuobjdump lists (fatscan finds $found)" $differences 0
}

libraries_in() {
    find "$@" -type f \( -name '*.so*' -o -name '*.a' \) | sort
}

# verdicts NAME WANTED TARGETS ARGUMENTS...: `runs` stands for native or jit.
verdicts() {
    expect "$1 on $3" "$("$FATSCAN" --target "$3" "${@:4}" -f json |
        jq -r '[.targets[].verdict | sub("native|jit"; "runs")] | unique | join(" ")')" "$2"
}

mapfile -t recent < <(libraries_in "$CUDA_LIB/" "$vllm" "$torch" "$INPUTS"/faiss/lib/libfaiss.so* \
    "$INPUTS"/{onnxruntime/lib/libonnx,xgboost/lib/libxgboost,llama/lib/libggml}*)
lists_agree "$CUOBJDUMP" "${recent[@]}"
mapfile -t old < <(libraries_in "$INPUTS"/cuda{9.2,11.8}/lib)
lists_agree "$INPUTS/cuobjdump12/bin/cuobjdump" "${old[@]}"
expect "Fatbins in cuFFT" \
    "$("$FATSCAN" list "$CUDA_LIB/libcufft.so.12" -f json | jq '.images[-1].fatbin + 1')" 23984

current=7.5,8.0,8.6,8.9,9.0,10.0,12.0
verdicts "CUDA 13's libraries" runs $current "$CUDA_LIB/"
verdicts libtorch runs $current "$torch"
for name in libcublas.so.13 libcufft.so.12 libcurand.so.10 libcusolver.so.12 libcusparse.so.12 \
    libcudnn_ops.so.9 libnccl.so.2; do
    verdicts $name fails 6.1,7.0 "$CUDA_LIB/$name" --no-deps
done
verdicts "cuFFT 13 with driver 575" fails 7.5,9.0 "$CUDA_LIB/libcufft.so.12" --no-deps --driver 575
verdicts libtorch fails 6.1,7.0 "$torch" --no-deps
verdicts vLLM runs 8.0,8.6,8.9,9.0,10.0,12.0 "$vllm"
verdicts "vLLM's _moe_C" partial 7.5 "$vllm/_moe_C.abi3.so" --no-deps
onnx=$INPUTS/onnxruntime/lib/libonnxruntime_providers_cuda.so
verdicts "ONNX Runtime" runs 7.0,$current "$onnx" --no-deps
verdicts "ONNX Runtime" fails 10.3,12.1 "$onnx" --no-deps
verdicts Faiss runs $current "$INPUTS/faiss/lib/libfaiss.so" --no-deps
verdicts Faiss fails V100 "$INPUTS/faiss/lib/libfaiss.so" --no-deps
verdicts XGBoost runs 5.2,7.0,$current "$INPUTS/xgboost/lib/libxgboost.so" --no-deps
verdicts llama.cpp runs "${current#7.5,}" "$INPUTS/llama/lib/libggml-cuda.so" --no-deps
verdicts "CUDA 9.2" runs 3.5,5.2,6.1,7.0 "$INPUTS/cuda9.2"
verdicts "CUDA 11.8" runs 3.5,5.2,6.1,7.0,7.5,8.0,8.6,8.9,9.0 "$INPUTS/cuda11.8"
verdicts "cuBLAS 12 with driver 525" runs 6.1,7.0,7.5,8.0,9.0 "$INPUTS"/wheels/nvidia_cublas* --driver 525
verdicts "PyTorch, JAX and CuPy, driver 535" runs V100,T4,A100,L4,H100 "$INPUTS/python" --driver 535
for wheel in "$INPUTS"/wheels*/{bitsandbytes,cupy,nvidia_curand,xgboost}*.whl; do
    [[ ! -f $wheel ]] || verdicts "${wheel##*/}" runs 7.5,8.0,8.6,9.0,12.0 "$wheel"
done
finish
