"""Asks torch for a GPU."""

import torch

print(torch.ones(2).cuda())
print("done")
