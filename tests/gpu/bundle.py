"""Finds what is in the bundle that this file was copied into, and asks whether there is a GPU.

The bundle runs on machines with nothing installed: use only Python 3.8's standard library.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CUDATRACE = HERE / "bin" / "cudatrace"
TIMEOUT = 1800

# In a child, so that this process never starts the driver.
FIRST_GPU = """
import ctypes, sys
try:
    cuda = ctypes.CDLL("libcuda.so.1")
except OSError as error:
    sys.exit(str(error))
result = cuda.cuInit(0)
if result:
    sys.exit("cuInit returned %d" % result)
major, minor = ctypes.c_int(), ctypes.c_int()
cuda.cuDeviceGetAttribute(ctypes.byref(major), 75, 0)
cuda.cuDeviceGetAttribute(ctypes.byref(minor), 76, 0)
print("sm_%d%d" % (major.value, minor.value))
"""


def run(*command, env=None):
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


def first_gpu():
    """Its architecture and None, or None and the reason why there is none."""
    answer = run(sys.executable, "-c", FIRST_GPU)
    if answer.returncode:
        return None, f"no GPU: {answer.stderr.strip()}"
    return answer.stdout.strip(), None


def program(name):
    """A build of kernels.cu and None, or None and the reason why there is none."""
    if (HERE / name).exists():
        return HERE / name, None
    return None, "the bundle was built on a machine with no nvcc and CUPTI"
