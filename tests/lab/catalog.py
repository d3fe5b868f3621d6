"""Every environment and package that the lab can build, by name."""

from .recipes import Conda, UvVenv, Venv, Wheels
from .store import built

CATALOG = {
    # Frameworks.
    "conda-cu118": Conda(
        "python=3.10 pip pytorch=2.5.1=cuda118* torchvision=0.20.1=cuda118*", cuda="11.8"
    ),
    "conda-cpu": Conda("python=3.10 pip pytorch=2.5.1=cpu* torchvision=0.20.1=cpu*"),
    "pip-cu124": Venv("torch==2.5.1 torchvision==0.20.1 torchaudio==2.5.1"),
    "pip-cu130": Venv("torch==2.11.0 torchvision==0.26.0"),
    "uv-cu126": UvVenv("torch==2.7.1 torchvision==0.22.1"),
    "uv-cu121": UvVenv("torch==2.4.1 torchvision==0.19.1"),
    "uv-cu128": UvVenv("torch==2.8.0 torchvision==0.23.0"),
    "uv-cu130": UvVenv("torch==2.11.0 torchvision==0.26.0"),
    "uv-extensions": UvVenv(
        "torch==2.7.1 transformers==4.53.3 xformers==0.0.31.post1 bitsandbytes==0.46.1 "
        "torchao==0.11.0 torchcodec==0.5"
    ),
    "uv-cupy": UvVenv(
        "cupy-cuda12x==13.6.0 nvidia-cuda-nvrtc-cu12==12.8.93 nvidia-cublas-cu12==12.8.4.1"
    ),
    "uv-onnxruntime": UvVenv(
        "onnxruntime-gpu==1.20.2 nvidia-cuda-runtime-cu12==12.8.90 nvidia-cublas-cu12==12.8.4.1 "
        "nvidia-cuda-nvrtc-cu12==12.8.93 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83 "
        "nvidia-curand-cu12==10.3.9.90 nvidia-nvjitlink-cu12==12.8.93"
    ),
    "uv-jax": UvVenv("jax[cuda12]==0.6.2"),
    "pip-cupy": Venv(
        "cupy-cuda12x==13.6.0 nvidia-cuda-runtime-cu12==12.4.127 nvidia-cuda-nvrtc-cu12==12.4.127"
    ),
    "pip-onnxruntime": Venv("onnxruntime-gpu[cuda,cudnn]==1.22.0 onnx==1.17.0"),
    "pip-tensorflow": Venv("tensorflow==2.18.1"),
    "pip-bare": Venv("pip"),
    "conda-bare": Conda("python=3.11 pip"),
    # NVIDIA's own packages.
    "cuda-compat-12.9": Conda("cuda-compat=12.9", cuda="12.2"),
    "cuda-compat-13.2": Conda("cuda-compat=13.2", cuda="12.2"),
    "cuobjdump-12.9": Conda("cuda-cuobjdump=12.9 cuda-nvdisasm=12.9"),
    "cudart-10.2": Conda("cudatoolkit=10.2", dependencies=False),
    "cudart-11.8": Wheels("nvidia-cuda-runtime-cu11==11.8.89"),
    "cudart-12.4": Wheels("nvidia-cuda-runtime-cu12==12.4.127"),
    "cudart-13.0": Wheels("nvidia-cuda-runtime==13.0.96"),
    "cudart-dev-12.9": Conda("cuda-cudart-dev=12.9 cuda-cudart-static=12.9 cuda-driver-dev=12.9"),
    "nvjitlink-12.1": Wheels("nvidia-nvjitlink-cu12==12.1.105"),
    "nvjitlink-12.9": Wheels("nvidia-nvjitlink-cu12==12.9.86"),
    "nvcc-13.0": Conda("cuda-nvcc-impl=13.0"),
    # Others.
    "openmpi": Conda("openmpi=5.0"),
    "libstdcxx-9": Conda("libstdcxx-ng=9.3.0", dependencies=False),
}


def environment(name):
    """The folder of the catalog's entry `name`, built on first use."""
    return built(name, CATALOG[name])


def library(name, pattern):
    """The least deeply nested file in the catalog's entry `name` that matches `pattern`."""
    folder = environment(name)
    matches = sorted(folder.rglob(pattern), key=lambda path: (len(path.parts), path))
    if not matches:
        raise FileNotFoundError(f"{folder} holds no {pattern}")
    return matches[0]
