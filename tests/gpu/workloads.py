"""Runs the function that the argument names. Sums of small integers keep each result exact."""

import ctypes
import sys


def on_torch():
    import torch

    numbers = (torch.arange(4096, device="cuda") % 7).float()
    square = numbers.reshape(64, 64)
    image, weights = numbers.reshape(1, 4, 32, 32), torch.ones(2, 4, 3, 3, device="cuda")
    results = [square @ square, torch.nn.functional.conv2d(image, weights), numbers.sort().values]
    print([result.round().long().sum().item() for result in results])


def on_triton():
    import torch
    import triton
    import triton.language

    # Triton looks a kernel's names up among the globals.
    global tl
    tl = triton.language

    @triton.jit
    def double(source, target):
        offsets = tl.arange(0, 1024)
        tl.store(target + offsets, tl.load(source + offsets) * 2)

    source = torch.arange(1024, device="cuda")
    target = torch.empty_like(source)
    double[(1,)](source, target)
    print(target.sum().item())


def on_cupy():
    import cupy

    cube = cupy.ElementwiseKernel("int64 x", "int64 y", "y = x * x * x", "cube")
    print(int(cube(cupy.arange(1000)).sum()))


def on_jax():
    import jax
    import jax.numpy as jnp

    square = jax.device_put(jnp.arange(4096.0).reshape(64, 64) % 7, jax.devices("gpu")[0])
    print(int(jax.jit(lambda matrix: (matrix @ matrix).astype("int32").sum())(square)))


def future_ptx():
    cuda, context, module = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    code = b".version 9.9\n.target sm_75\n.address_size 64\n.visible .entry kernel() { ret; }\n"
    result = (
        cuda.cuInit(0)
        or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        or cuda.cuCtxSetCurrent(context)
        or cuda.cuModuleLoadData(ctypes.byref(module), code)
        or cuda.cuModuleGetFunction(ctypes.byref(ctypes.c_void_p()), module, b"kernel")
    )
    sys.exit(result != 0)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
