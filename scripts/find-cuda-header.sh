#!/bin/sh
# Prints the first folder on this machine with a cuda.h of CUDA 12 or later, if there is one.
for folder in "${CUDA_HOME:-}/include" "${CUDA_PATH:-}/include" /usr/local/cuda/include; do
    if grep -qs '^#define CUDA_VERSION *1[2-9][0-9][0-9][0-9]' "$folder/cuda.h"; then
        echo "$folder"
        exit
    fi
done
