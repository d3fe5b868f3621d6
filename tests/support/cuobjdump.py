"""NVIDIA's cuobjdump, the oracle for inspect, and the real libraries to compare them on."""

import re
from collections import Counter

from lab import library
from support.harness import run

# From CUDA 10.2 to 13, so with LZ4 and with zstd.
LIBRARIES = [
    (environment, pattern)
    for environment in ("conda-cu118", "pip-cu124", "pip-cu130")
    for pattern in (
        "libcublasLt.so.*",
        "libcudnn_engines_precompiled.so.9*",
        "libcusparse.so.*",
        "libtorch_cuda.so",
    )
]


def cuobjdump_path():
    # Version 13 refuses files that hold sm_35.
    return library("cuobjdump-12.9", "cuobjdump")


def listing_command(file):
    return [cuobjdump_path(), "-all", "-lelf", "-lptx", file]


def cuobjdump_images(file):
    listing = run(*listing_command(file), check=True).stdout
    found = re.findall(r"\.sm_(\d+[af]?)\.(cubin|ptx)$", listing, re.MULTILINE)
    return as_cuobjdump_counts(
        Counter(f"{'sm' if kind == 'cubin' else 'compute'}_{sm}" for sm, kind in found)
    )


def as_cuobjdump_counts(images):
    """cuobjdump 12.9 lists no LTO IR, and drops the suffix of most cubins."""
    counts = Counter()
    for name, count in images.items():
        if not name.startswith("lto_"):
            counts[name.rstrip("af") if name.startswith("sm_") else name] += count
    return counts
