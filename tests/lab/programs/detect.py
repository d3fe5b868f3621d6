"""The step of object detection that needs torchvision's extension."""

import torch
import torchvision

boxes = torch.tensor([[0.0, 0.0, 2.0, 2.0], [0.0, 0.0, 2.0, 2.1]])
print("kept", torchvision.ops.nms(boxes, torch.tensor([0.9, 0.8]), 0.5).tolist())
print("done")
