"""Opens the environment's cuBLAS by its path, as a framework's preload does."""

import ctypes
import sysconfig

ctypes.CDLL(f"{sysconfig.get_path('purelib')}/nvidia/cublas/lib/libcublas.so.12")
print("done")
