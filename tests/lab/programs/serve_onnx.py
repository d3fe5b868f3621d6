"""Asks onnxruntime for its CUDA provider, which falls back to the CPU when that fails."""

import onnxruntime
from onnxruntime.datasets import get_example

session = onnxruntime.InferenceSession(
    get_example("mul_1.onnx"), providers=["CUDAExecutionProvider"]
)
print(session.get_providers())
