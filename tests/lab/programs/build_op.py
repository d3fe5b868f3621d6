"""Builds a CUDA extension the way setup.py files do."""

from pathlib import Path

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

Path("kernel.cu").write_text("__global__ void fill(int *out) { *out = 1; }\n")
setup(
    name="kernel",
    ext_modules=[
        CUDAExtension("kernel", ["kernel.cu"], extra_compile_args={"nvcc": ["-arch=sm_80"]})
    ],
    cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False)},
    script_args=["--quiet", "build_ext", "--force"],
)
print("done")
