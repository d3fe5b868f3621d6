"""The program that `cudatrace doctor` traces. It must run on Python 3.6.

Each check runs in a process of its own, where its exception goes uncaught, so that one failure
or crash neither hides another nor needs reporting: the trace holds it.
"""

import contextlib
import glob
import importlib
import importlib.util
import os
import re
import signal
import sys
from functools import partial
from typing import Any, Callable, List

# doctor.c knows this status.
NOTHING_TO_PROBE = 3
SIGNAL_STATUS_BASE = 128
# Long enough for a first JIT compilation.
CHECK_TIMEOUT_SECONDS = 600
# Others are found by their metadata, which a conda package or a checkout may lack.
USUAL_EXTENSIONS = ["torchvision", "torchaudio", "xformers", "flash_attn"]


def show_progress(text: str) -> None:
    terminal = os.environ.get("CUDATRACE_DOCTOR_TERMINAL")
    if terminal:
        with contextlib.suppress(OSError), open(terminal, "w", encoding="utf-8") as stream:
            stream.write("\r\033[K" + text)


def try_import(name: str) -> Any:
    show_progress("cudatrace: trying " + name)
    return importlib.import_module(name)


def is_installed(name: str) -> bool:
    spec = importlib.util.find_spec(name)
    # A bare folder of that name is found too, as a namespace package.
    return spec is not None and spec.origin not in (None, "namespace")


def run_apart(checks: List[Callable[[], int]]) -> int:
    """Returns the first exit status that is not 0."""
    result = 0
    for check in checks:
        child = os.fork()
        if child == 0:
            signal.alarm(CHECK_TIMEOUT_SECONDS)
            sys.exit(check())
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            result = result or SIGNAL_STATUS_BASE + os.WTERMSIG(status)
        else:
            result = result or os.WEXITSTATUS(status)
    return result


def read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def torch_extensions() -> List[str]:
    """The packages that require torch and have a compiled part."""
    names = list(USUAL_EXTENSIONS)
    for folder in sys.path:
        for info in sorted(glob.glob(os.path.join(glob.escape(folder), "*.dist-info"))):
            metadata = read(os.path.join(info, "METADATA"))
            if re.search(r"^Requires-Dist: torch(?![\w.-])(?!.*extra *==)", metadata, re.M):
                record = read(os.path.join(info, "RECORD"))
                names += re.findall(r"^(\w+)(?:/[^,\n]*|\.[^,/\n]*|)\.so,", record, re.M)
    return [name for name in sorted(set(names), key=names.index) if is_installed(name)]


def check_extension(name: str) -> int:
    torch = importlib.import_module("torch")
    package = try_import(name)
    if name == "torchvision":
        for device in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
            package.ops.nms(torch.ones(1, 4, device=device), torch.ones(1, device=device), 0.5)
    # Some packages hide a failure to load this, and some load it only at first use.
    for folder in getattr(package, "__path__", []):
        for library in glob.glob(os.path.join(glob.escape(folder), "_C.*so")):
            torch.ops.load_library(library)
    return 0


def check_torch_on_gpu() -> int:
    torch = importlib.import_module("torch")
    if torch.version.cuda:
        torch.backends.cudnn.version()
    if torch.cuda.is_available():
        matrix = torch.ones(8, 8, device="cuda")
        image = (matrix @ matrix).reshape(1, 1, 8, 8)
        torch.nn.functional.conv2d(image, image).item()
    return 0


def check_torch() -> int:
    # Importing starts no CUDA context, so the checks can share one import.
    try_import("torch")
    signal.alarm(0)
    extensions = [partial(check_extension, name) for name in torch_extensions()]
    return run_apart([*extensions, check_torch_on_gpu])


def check_tensorflow() -> int:
    tensorflow = try_import("tensorflow")
    image = tensorflow.ones([1, 8, 8, 1])
    tensorflow.matmul(image[0, :, :, 0], image[0, :, :, 0]).numpy()
    tensorflow.nn.conv2d(image, tensorflow.ones([2, 2, 1, 1]), 1, "SAME").numpy()
    return 0


def check_jax() -> int:
    matrix = try_import("jax.numpy").ones((8, 8))
    (matrix @ matrix).block_until_ready()
    return 0


def check_cupy() -> int:
    cupy = try_import("cupy")
    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError:
        # The trace shows what the driver said.
        return 0
    (cupy.ones(8) + 1).get()
    return 0


def driver_works() -> bool:
    try:
        return bool(importlib.import_module("ctypes").CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def check_onnxruntime() -> int:
    onnxruntime = try_import("onnxruntime")
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        return 0
    if hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()
    # With no driver, a healthy CUDA provider crashes as it starts.
    if driver_works():
        model = importlib.import_module("onnxruntime.datasets").get_example("mul_1.onnx")
        providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
        onnxruntime.InferenceSession(model, providers=providers)
    return 0


def check_import(name: str) -> int:
    try_import(name)
    return 0


# Any other framework that doctor.c names is only imported.
CHECKS = {
    "torch": check_torch,
    "tensorflow": check_tensorflow,
    "jax": check_jax,
    "cupy": check_cupy,
    "onnxruntime": check_onnxruntime,
}

if __name__ == "__main__":
    # Leave the environment as it is, and the GPU's memory to whoever else is using it.
    sys.dont_write_bytecode = True
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    names = filter(is_installed, os.environ.pop("CUDATRACE_DOCTOR_FRAMEWORKS").split())
    installed = [CHECKS.get(name, partial(check_import, name)) for name in names]
    status = run_apart(installed) if installed else NOTHING_TO_PROBE
    show_progress("")
    sys.exit(status)
