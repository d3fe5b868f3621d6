"""What the traced scripts call the driver with."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

MESSAGES = {
    35: "CUDA driver version is insufficient for CUDA runtime version",
    36: "API call is not supported in the installed CUDA driver",
    100: "no CUDA-capable device is detected",
    209: "no kernel image is available for execution on the device",
    221: "PTX JIT compiler library not found",
    222: "the provided PTX was compiled with an unsupported toolchain.",
    223: "PTX JIT compilation was disabled",
}


def check(result):
    if result:
        raise RuntimeError(f"CUDA error: {MESSAGES.get(result, result)}")


def driver():
    cuda = ctypes.CDLL("libcuda.so.1")
    check(cuda.cuInit(0))
    return cuda


def kernels(path):
    """A library from Rig.library, with its runtime started. `launch(n)` runs its nth fatbin."""
    library = ctypes.CDLL(path)
    check(library.fake_start())
    return library


def load_module(cuda, data, call="cuModuleLoadData", name=b"kernel"):
    module, function = c_void_p(), c_void_p()
    result = getattr(cuda, call)(byref(module), data, 0, None, None)
    return result or cuda.cuModuleGetFunction(byref(function), module, name)


def load_library(cuda, data, call="cuLibraryLoadData"):
    library = c_void_p()
    check(getattr(cuda, call)(byref(library), data, None, None, 0, None, None, c_size_t(0)))
    return library


def get_kernel(cuda, library, name=b"kernel"):
    return cuda.cuLibraryGetKernel(byref(c_void_p()), library, name)


def read(path):
    with open(path, "rb") as file:
        return file.read()


def nvrtc_compile(nvrtc, target):
    """The compiler's result for a one-line kernel."""
    program = c_void_p()
    source = b'extern "C" __global__ void kernel() {}'
    check(nvrtc.nvrtcCreateProgram(byref(program), source, None, 0, None, None))
    options = (ctypes.c_char_p * 2)(b"-std=c++17", f"--gpu-architecture={target}".encode())
    return nvrtc.nvrtcCompileProgram(program, 2, options)
