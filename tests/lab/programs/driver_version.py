"""Asks the runtime for the driver's version, which needs no GPU."""

import ctypes

version = ctypes.c_int()
ctypes.CDLL("libcudart.so.12").cudaDriverGetVersion(ctypes.byref(version))
print("driver", version.value)
