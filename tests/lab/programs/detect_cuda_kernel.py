"""Dispatches to torchvision's CUDA kernel as a GPU tensor would, on a machine with no GPU."""

import torch
import torchvision

cuda = torch._C.DispatchKeySet(torch._C.DispatchKey.CUDA)
print(torchvision.__name__)
torch.ops.torchvision.nms.default.redispatch(cuda, torch.ones(1, 4), torch.ones(1), 0.5)
