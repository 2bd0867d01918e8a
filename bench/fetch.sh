#!/usr/bin/env bash
# Downloads the real inputs and the peers (about 12 GB) into $INPUTS. Needs micromamba, pip and jq.
set -euo pipefail
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
export CONDA_OVERRIDE_CUDA=13.0

environment() {
    [[ -d $INPUTS/$1 ]] || micromamba create -q -y -p "$INPUTS/$1" -c conda-forge "${@:2}"
}

# By its address, so that the solver does not ask for the package's dependencies.
package() {
    [[ -d $INPUTS/$1 ]] || environment "$1" "$(micromamba search -c conda-forge --json "$2" |
        jq -r '.result.pkgs | sort_by(.timestamp) | last | .url')"
}

wheels() {
    [[ -d $INPUTS/$1 ]] || pip download -q --no-deps --only-binary=:all: -d "$INPUTS/$1" "${@:2}"
}

environment cuobjdump --no-deps cuda-cuobjdump=13.2 cuda-nvdisasm=13.2 cuda-nvprune=13.2
# 13.2 aborts on the images of CUDA 9.2 and 11.8.
environment cuobjdump12 --no-deps cuda-cuobjdump=12.1
for version in 12.4 12.9 13.2; do
    environment "tk$version" "cuda-version=$version" cuda-nvcc-impl cuda-cudart-dev \
        cuda-cudart-static cuda-nvprune
done
package libtorch 'libtorch=2.10.0=cuda130_mkl*'
package vllm 'vllm=0.10.2=cuda129*'
package onnxruntime 'onnxruntime-cpp=1.26.0=*cuda129'
package faiss 'libfaiss=1.10.0=cuda129*'
package xgboost 'libxgboost=3.2.0=cuda129*'
package llama 'llama.cpp=7700=cuda130*'
package cuda9.2 cudatoolkit=9.2
package cuda11.8 cudatoolkit=11.8
[[ -d $INPUTS/cubloaty ]] ||
    { python3 -m venv "$INPUTS/cubloaty" && "$INPUTS/cubloaty/bin/pip" install -q cubloaty; }
[[ -d $INPUTS/python ]] ||
    pip install -q --no-compile --target "$INPUTS/python" torch==2.8.0 'jax[cuda12]' cupy-cuda12x
wheels wheels nvidia-cublas-cu12 cupy-cuda12x bitsandbytes xgboost triton
wheels wheels-win --platform win_amd64 nvidia-curand-cu12 cupy-cuda12x bitsandbytes
wheels wheels-arm --platform=manylinux{2014,_2_24,_2_27,_2_28}_aarch64 \
    nvidia-curand-cu12 cupy-cuda12x bitsandbytes
