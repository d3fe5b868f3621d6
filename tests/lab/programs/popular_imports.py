"""Packages that probe for GPUs and optional libraries, in a run that wants neither."""

import importlib

import torch

for name in ("bitsandbytes", "cv2", "numba.cuda", "torch.distributed", "torchvision", "triton"):
    importlib.import_module(name)
torch.cuda.is_available()
print("done")
