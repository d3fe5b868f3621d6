"""Small libraries with NVIDIA's names, packaged as NVIDIA's wheels are.

The sonames are of majors that no real release has, so the machine's own CUDA cannot answer.
"""

from .harness import compile_library
from .standins import defining, using

RUNPATH_HERE = "-Wl,--enable-new-dtags,-rpath,$ORIGIN"


def library(path, has=(), needs=(), links=(), flags=()):
    """A library that defines `has`, and takes `needs` from the libraries at `links`."""
    source = defining(has) + (using(needs) if needs else "")
    return compile_library(path, source, *links, *flags)


def install(environment, package, version, soname, requires=(), **contents):
    """Installs a one-library wheel such as nvidia-cublas-cu12, and returns the library's path."""
    folder = package.removeprefix("nvidia-").rpartition("-")[0].replace("-", "_")
    path = library(environment.site / "nvidia" / folder / "lib" / soname, **contents)
    environment.record(package, version, [path], requires)
    return path


def runpath(*libraries):
    return "-Wl,--enable-new-dtags,-rpath," + ":".join(str(path.parent) for path in libraries)


def loading(*names):
    """Python that loads each name, and raises if one fails."""
    return "import ctypes\n" + "".join(f"ctypes.CDLL({str(name)!r})\n" for name in names)


def probing(*names):
    """Python that tries each name, and goes on if it fails."""
    tries = (f"with suppress(OSError):\n    ctypes.CDLL({str(name)!r})\n" for name in names)
    return "import ctypes\nfrom contextlib import suppress\n" + "".join(tries)
