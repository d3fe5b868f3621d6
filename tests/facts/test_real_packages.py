"""NVIDIA's own libraries and real frameworks, against what they say of themselves."""

import json
import shutil
from pathlib import Path

import pytest

from lab import environment, library
from support.harness import compile_c, run

pytestmark = pytest.mark.lab

# Prints what each library's getter returns.
GETTERS = """
import ctypes, json, torch, torchvision
def through_pointer(name, getter):
    value = ctypes.c_int()
    getattr(ctypes.CDLL(name), getter)(ctypes.byref(value))
    return value.value
loaded = {line.split()[-1] for line in open("/proc/self/maps") if "torchvision" not in line}
path = {p.rsplit("/")[-1].split(".")[0][3:]: p for p in loaded if ".so" in p}
print(json.dumps({
    path["cublasLt"]: ("%d%02d%02d", ctypes.CDLL(path["cublasLt"]).cublasLtGetVersion()),
    path["cudnn"]: ("%d%02d%02d", ctypes.CDLL(path["cudnn"]).cudnnGetVersion()),
    path["nccl"]: ("%d%02d%02d", through_pointer(path["nccl"], "ncclGetVersion")),
    path["cufft"]: ("%d%d%02d", through_pointer(path["cufft"], "cufftGetVersion")),
    path["curand"]: ("%d%d%02d", through_pointer(path["curand"], "curandGetVersion")),
}))
"""


@pytest.mark.parametrize(
    "name, installer, cuda",
    [
        ("conda-cu118", "conda", "11.8"),
        ("pip-cu124", "pip", "12.4"),
        ("uv-cu126", "uv", "12.6"),
        ("pip-cu130", "pip", "13.0"),
    ],
)
def test_torch(gather, name, installer, cuda):
    prefix = environment(name).resolve()
    facts = gather(prefix / "bin/python", "-c", GETTERS)
    answers = json.loads(run(prefix / "bin/python", "-c", GETTERS).stdout)
    for path, (layout, answer) in answers.items():
        parts = facts.version(Path(path))[0].split(".")[:3]
        assert layout % tuple(map(int, parts)) == str(answer), path

    loaded = {Path(load["path"]) for load in facts.all("loads") if not load.get("failed")}
    own = [path for path in loaded if prefix in path.parents]
    assert {facts.owner(path)["installer"] for path in own} == {installer}
    assert [path for path in own if facts.claims(path)] == []
    (torch,) = facts.all("frameworks")
    assert (torch["built_for_cuda"], torch["imported"]) == (cuda, True)


@pytest.mark.parametrize(
    "name, module, cuda",
    [
        ("uv-jax", "jax", "12"),
        ("pip-cupy", "cupy", "12"),
        ("pip-onnxruntime", "onnxruntime", "12.2"),
        ("pip-tensorflow", "tensorflow", "12.5"),
        ("conda-cpu", "torch", None),
    ],
)
def test_other_frameworks(gather, tmp_path, name, module, cuda):
    code = f"import {module}; open('version', 'w').write({module}.__version__)"
    (found,) = gather(environment(name) / "bin/python", "-c", code, cwd=tmp_path).all("frameworks")
    assert (found["name"], found["version"]) == (module, (tmp_path / "version").read_text())
    assert (found.get("built_for_cuda"), found.get("cpu_only", False)) == (cuda, cuda is None)


@pytest.mark.parametrize(
    "name, pattern, version",
    [
        ("cudart-11.8", "libcudart.so.11.0", "11.8"),
        ("cudart-12.4", "libcudart.so.12", "12.4"),
        ("cudart-13.0", "libcudart.so.13", "13.0"),
        ("nvjitlink-12.1", "libnvJitLink.so.12", "12.1.105"),
    ],
)
def test_a_copy_under_a_false_name_tells_its_own_version(tmp_path, load, name, pattern, version):
    copy = tmp_path / f"{pattern.split('.')[0]}.so.12.3.45"
    shutil.copy(library(name, pattern), copy)
    assert load(copy).version(copy) == (version, "binary")


@pytest.mark.parametrize("name, version", [("cudart-13.0", "13.0"), ("cudart-dev-12.9", "12.9")])
def test_a_stripped_program_with_a_static_runtime(tmp_path, gather, name, version):
    source = "int cudaRuntimeGetVersion(int *); int main(int n) { cudaRuntimeGetVersion(&n); }"
    flags = [library(name, "libcudart_static.a"), "-s", "-Wl,--gc-sections"]
    program = compile_c(
        tmp_path / "program", source, *flags, "-ldl", "-lrt", "-pthread", "-lstdc++"
    )
    file = gather(program).file(program)
    assert (file["static_cudart"], file["static_cudart_version"]) == (True, version)
