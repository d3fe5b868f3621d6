"""Does without an optional library, and later fails for a reason of its own."""

import contextlib
import ctypes
import sys

with contextlib.suppress(OSError):
    ctypes.CDLL("libfastloader.so.1")

import torch  # noqa: E402

if torch.empty(0).numel() == 0:
    sys.exit("the data set is empty")
