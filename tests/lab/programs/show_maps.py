"""Prints the process's memory map after the imports of a training script."""

from pathlib import Path

import torch
import torchvision  # noqa: F401

torch.backends.cudnn.version()
print(Path("/proc/self/maps").read_text())
