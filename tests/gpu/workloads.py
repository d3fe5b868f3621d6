"""Runs the function that the argument names. Sums of small integers keep each result exact."""

import ctypes
import os
import sys
import tempfile

# A rehearsal runs torch's workloads on the CPU.
DEVICE = os.environ.get("CUDATRACE_GPU_DEVICE", "cuda")
STORE_42 = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry kernel(.param .u64 target) {
    .reg .u64 address;
    ld.param.u64 address, [target];
    st.u32 [address], 42;
    ret;
}"""


def on_torch():
    import torch

    numbers = (torch.arange(4096, device=DEVICE) % 7).float()
    square = numbers.reshape(64, 64)
    image, weights = numbers.reshape(1, 4, 32, 32), torch.ones(2, 4, 3, 3, device=DEVICE)
    results = [square @ square, torch.nn.functional.conv2d(image, weights), numbers.sort().values]
    print([result.round().long().sum().item() for result in results])


def on_torch_compile():
    import torch

    compiled = torch.compile(lambda numbers: (numbers * 3 + 1).remainder(5).sum(), fullgraph=True)
    print(compiled(torch.arange(4096, device=DEVICE)).item())


def on_graph_capture():
    """The first use of a kernel loads its module, which here happens inside the capture."""
    import torch

    numbers, graph = torch.arange(4096, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total = (numbers * 3).bitwise_xor(5).sum()
    for _ in range(3):
        numbers += 1
        graph.replay()
        print(total.item())


def all_reduce(rank, ranks, meeting_file):
    import torch
    import torch.distributed as distributed

    if DEVICE == "cuda":
        torch.cuda.set_device(rank)
    backend = "nccl" if DEVICE == "cuda" else "gloo"
    distributed.init_process_group(backend, f"file://{meeting_file}", rank=rank, world_size=ranks)
    numbers = torch.arange(4096, device=DEVICE) + rank
    distributed.all_reduce(numbers)
    if rank == 0:
        print(ranks, numbers.sum().item())
    distributed.destroy_process_group()


def on_nccl():
    """NCCL takes one rank for each GPU."""
    import torch

    ranks = min(2, torch.cuda.device_count()) if DEVICE == "cuda" else 2
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(all_reduce, (ranks, f"{folder}/meeting"), ranks)


def on_forked_workers():
    """The workers are forked from a process that has started the driver."""
    import torch

    total = torch.zeros((), dtype=torch.long, device=DEVICE)
    options = {"num_workers": 2, "multiprocessing_context": "fork", "pin_memory": DEVICE == "cuda"}
    for _ in range(2):
        for batch in torch.utils.data.DataLoader(range(4096), batch_size=64, **options):
            total += batch.to(DEVICE).sum()
    print(total.item())


def on_profiler():
    """CUPTI has one subscriber, which must still be the profiler."""
    import torch

    kind = DEVICE.upper()
    with torch.profiler.profile(activities=[getattr(torch.profiler.ProfilerActivity, kind)]) as log:
        on_torch()
    names = sorted({event.name for event in log.events() if event.device_type.name == kind})
    assert names, "the profiler saw nothing run"
    print(names)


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


def call(name, *arguments):
    result = getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments)
    if result:
        sys.exit(f"{name} returned {result}")


def load_kernel(code):
    context, module, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.byref(module), code)
    call("cuModuleGetFunction", ctypes.byref(kernel), module, b"kernel")
    return kernel


def one_kernel():
    """Prints the GPU's architecture once a kernel has run on it."""
    kernel, size = load_kernel(STORE_42), ctypes.c_size_t(4)
    target, stored, major, minor = ctypes.c_uint64(), ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    call("cuMemAlloc_v2", ctypes.byref(target), size)
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(target))
    call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
    call("cuMemcpyDtoH_v2", ctypes.byref(stored), target, size)
    if stored.value != 42:
        sys.exit("the driver accepted a kernel, but did not run it")
    call("cuDeviceGetAttribute", ctypes.byref(major), 75, 0)
    call("cuDeviceGetAttribute", ctypes.byref(minor), 76, 0)
    print(f"sm_{major.value}{minor.value}")


def future_ptx():
    load_kernel(STORE_42.replace(b".version 6.0", b".version 9.9"))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
