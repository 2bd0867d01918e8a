#!/usr/bin/env bash
# Times `list`, the check, each format and the other commands beside cuobjdump, on loose files.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
check="$FATSCAN --no-deps --target 7.5,8.6,9.0"
torch=$INPUTS/libtorch/lib/libtorch_cuda.so
small=$root/corpus/cases/sass-61-75-86-ptx-86

# both NAME FILE LIST-GOAL CHECK-GOAL
both() {
    peer "$CUOBJDUMP -lelf $2"
    row "$1: list" "$3" "$FATSCAN list $2"
    row "$1: check" "$4" "$check $2"
}

heading "Large libraries, against cuobjdump -lelf"
both cuBLASLt "$CUDA_LIB/libcublasLt.so.13" 50 10
both libtorch_cuda "$torch" 300 10
row "libtorch_cuda: list, JSON" - "$FATSCAN list $torch -f json"
for format in json markdown junit github html; do
    row "libtorch_cuda: check, $format" - "$check $torch -f $format"
done
row "libtorch_cuda: failing check, JSON" - "$FATSCAN --no-deps --target 6.1 $torch -f json"
row "libtorch_cuda: every architecture" - "$FATSCAN --no-deps $torch"
row "libtorch_cuda: list -v" - "$FATSCAN list -v $torch"
row "libtorch_cuda: diff with itself" - "$FATSCAN diff $torch $torch --no-deps --target 7.5,8.6,9.0"
both "ONNX Runtime" "$INPUTS/onnxruntime/lib/libonnxruntime_providers_cuda.so" - -
both XGBoost "$INPUTS/xgboost/lib/libxgboost.so" - -
both llama.cpp "$INPUTS/llama/lib/libggml-cuda.so" - 3
both "vLLM _C" "$(echo "$INPUTS"/vllm/lib/python3*/site-packages/vllm/_C.abi3.so)" - 3
both cuSPARSE "$CUDA_LIB/libcusparse.so.12" - -
both NCCL "$CUDA_LIB/libnccl.so.2" - 3
both "cuFFT, of which cuobjdump sees one fatbin" "$CUDA_LIB/libcufft.so.12" - -

heading "Checks that read no host code, against decompressing the picked images alone"
peer_mebibytes=0
for name in libcublasLt.so.13 libcublas.so.13 libcusparse.so.12 libcusolver.so.12 libnccl.so.2; do
    peer_seconds=$("${FATSCAN}_floor" "$CUDA_LIB/$name" 7.5,8.6,9.0)
    row $name 0.77 "$check $CUDA_LIB/$name"
done

heading "libtorch_cuda with 200 ignore entries, against none"
{
    echo ignore:
    printf -- '- {kernel: "at::native::absent_%d*", reason: timing}\n' {1..200}
} >"$scratch/ignores.yaml"
for options in "--target 7.5,8.6,9.0" "--target 6.1,7.5 --strict"; do
    peer "$FATSCAN --no-deps $options $torch"
    row "$options" 0.67 "$FATSCAN --no-deps $options $torch --config $scratch/ignores.yaml"
done

heading "PyTorch, JAX and CuPy on all cores, against one"
peer "$FATSCAN $INPUTS/python --target 7.5,8.6,9.0 --jobs 1"
row "$(nproc) cores" - "$FATSCAN $INPUTS/python --target 7.5,8.6,9.0"

heading "A small program, against cuobjdump -lelf"
RUNS=200
peer "$CUOBJDUMP -lelf $small"
row "check, with dependencies" 0.67 "$FATSCAN $small --target 7.5,8.6,9.0"
row "check, HTML" - "$check $small -f html"
row list - "$FATSCAN list $small"
row kernels - "$FATSCAN kernels $small"
row diff - "$FATSCAN diff $small $small"
row plan - "$FATSCAN plan --target 6.1,T4,H100"
row gpus - "$FATSCAN gpus A100"
row explain - "$FATSCAN explain 209"
row doctor - "$FATSCAN doctor"
finish
