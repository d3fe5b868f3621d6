"""Compiled stand-ins for torch and its extensions, which load and fail as the real ones do."""

import struct

from .environments import write
from .harness import compile_library

# torch::autograd::VariableInfo's constructor, which gained a parameter in torch 2.6.
OLD_SYMBOL = "_ZN5torch8autograd12VariableInfoC1ERKN2at6TensorE"
NEW_SYMBOL = "_ZN5torch8autograd12VariableInfoC1ERKN2at6TensorEb"
# c10::detail::torchCheckFail, in each of the two ABIs of std::string.
OLD_ABI_SYMBOL = "_ZN3c106detail14torchCheckFailEPKcS2_jRKSs"
NEW_ABI_SYMBOL = (
    "_ZN3c106detail14torchCheckFailEPKcS2_jRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
)

TORCH_INIT = """
import ctypes
import os

from .version import __version__, cuda as _cuda

ctypes.CDLL(os.path.join(os.path.dirname(__file__), "lib", "libtorch_python.so"))


class ops:
    load_library = ctypes.CDLL


class backends:
    class cudnn:
        version = staticmethod(lambda: None)


class cuda:
    is_available = staticmethod(lambda: False)


class Tensor:
    def cuda(self):
        if _cuda is None:
            raise AssertionError("Torch not compiled with CUDA enabled")
        return self
"""

EXTENSION_INIT = """
import importlib.machinery
import os

import torch

__version__ = {version!r}
_finder = importlib.machinery.FileFinder(
    os.path.dirname(__file__),
    (importlib.machinery.ExtensionFileLoader, importlib.machinery.EXTENSION_SUFFIXES),
)
try:
    torch.ops.load_library(getattr(_finder.find_spec("_C"), "origin", None) or _absent)
    _loaded = True
except (NameError, OSError):
    _loaded = False


def nms():
    if not _loaded:
        raise RuntimeError("operator {name}::nms does not exist")
"""


def fatbin_source(sm=80):
    """C for a .nv_fatbin section that holds one small PTX entry."""
    ptx = f".version 7.0\n.target sm_{sm}\n".encode().ljust(32, b"\0")
    entry = struct.pack("<HHIQIIHHI32x", 1, 0x101, 64, len(ptx), 0, 0, 0, 7, sm) + ptx
    container = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry
    attributes = '__attribute__((used, aligned(8), section(".nv_fatbin")))'
    return f"{attributes} static const unsigned char code[] = {{{str(list(container))[1:-1]}}};\n"


def defining(symbols):
    return "".join(f"void {symbol}(void) {{}}\n" for symbol in symbols) or "int nothing;\n"


def using(symbols):
    """C that needs `symbols` as soon as it is loaded."""
    lines = [f"void {s}(void); void (*use{i})(void) = {s};\n" for i, s in enumerate(symbols)]
    return "".join(lines) or "int nothing;\n"


def cudart_name(cuda):
    major = cuda.split(".")[0]
    return "libcudart.so.11.0" if major == "11" else f"libcudart.so.{major}"


def build_torch(site, version="2.5.1", cuda="12.4", symbols=(OLD_SYMBOL, OLD_ABI_SYMBOL)):
    """A torch whose libtorch_cpu exports `symbols`; a CPU build when `cuda` is None."""
    folder = site / "torch"
    lib = folder / "lib"
    write(folder / "__init__.py", TORCH_INIT)
    write(
        folder / "version.py",
        "from typing import Optional\n\n"
        f"__version__ = {version!r}\ncuda: Optional[str] = {cuda!r}\nhip: Optional[str] = None\n",
    )
    rpath = "-Wl,--disable-new-dtags,-rpath,$ORIGIN"
    parts = [compile_library(lib / "libc10.so")]
    parts.append(compile_library(lib / "libtorch_cpu.so", defining(symbols), *parts, rpath))
    if cuda:
        cudart = compile_library(lib / cudart_name(cuda))
        parts.append(compile_library(lib / "libc10_cuda.so", defining([]), cudart, rpath))
        parts.append(compile_library(lib / "libtorch_cuda.so", fatbin_source(), cudart, rpath))
    compile_library(lib / "libtorch_python.so", defining([]), *parts, rpath)
    return folder


def build_extension_library(path, cuda="12.4", symbols=(OLD_SYMBOL,), also_needs=()):
    """A library built against a torch that exports `symbols`, with GPU code when `cuda` is set."""
    needed = ["libc10.so", "libtorch_cpu.so", *also_needs]
    needed += [cudart_name(cuda), "libc10_cuda.so", "libtorch_cuda.so"] if cuda else []
    stubs = [compile_library(path.parent / "link-time" / name) for name in needed]
    compile_library(path, using(symbols) + (fatbin_source() if cuda else ""), *stubs)
    for stub in stubs:
        stub.unlink()
    stubs[0].parent.rmdir()
    return path


def build_extension(site, name="torchvision", version="0.20.1", **library):
    """A package that hides why its `_C.so` does not load, and whose `nms()` then raises."""
    folder = site / name
    write(folder / "__init__.py", EXTENSION_INIT.format(name=name, version=version))
    build_extension_library(folder / "_C.so", **library)
    return folder


def install_torch(environment, version="2.5.1", cuda="12.4", **options):
    folder = build_torch(environment.site, version, cuda, **options)
    build = f"cuda{cuda.replace('.', '')}_h0_0" if cuda else "cpu_h0_0"
    environment.record("torch", version, [folder], build=build, conda_name="pytorch")
    return folder


def install_extension(environment, name="torchvision", version="0.20.1", requires=(), **library):
    folder = build_extension(environment.site, name, version, **library)
    cuda = library.get("cuda", "12.4")
    build = f"cuda{cuda.replace('.', '')}_h0_0" if cuda else "cpu_h0_0"
    environment.record(name, version, [folder], requires, build)
    return folder
