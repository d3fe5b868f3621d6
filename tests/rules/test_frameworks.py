"""A CPU build where a GPU was wanted, and the two ways of getting one by accident."""

import os
import subprocess

import pytest

from support.cuda_libraries import probing
from support.environments import ISOLATED, Environment, site_of, write
from support.harness import cudatrace_json, environment
from support.standins import build_torch, install_torch

TRAIN = "import torch\ntorch.Tensor().cuda()\n"
CAUGHT = "import torch\ntry:\n    torch.Tensor().cuda()\nexcept AssertionError:\n    {}\n"
FALLS_BACK = "import torch\ndevice = 'cuda' if torch.cuda.is_available() else 'cpu'\n"
GATE = "import sys, torch\nif not torch.cuda.is_available():\n    {}\n"
OPTIONAL = "import sys, torch\nif '--gpu' in sys.argv:\n    torch.Tensor().cuda()\n"


@pytest.mark.parametrize(
    ("source", "gpu", "severity"),
    [
        (TRAIN, None, "error"),
        ("import torch\nassert torch.cuda.is_available()", None, "error"),
        (CAUGHT.format("raise SystemExit(1)"), None, "error"),
        (CAUGHT.format("pass"), None, "warning"),
        (GATE.format("raise RuntimeError('needs a GPU')"), None, "error"),
        (GATE.format("sys.exit('sorry')"), None, "error"),
        (GATE.format("sys.exit(0)"), None, "note"),
        (FALLS_BACK, "sm_90", "error"),
        (FALLS_BACK, None, "note"),
        (FALLS_BACK + "raise ValueError('no data')", "sm_90", "note"),
        (OPTIONAL, "sm_90", "note"),
        ("import torch", "sm_90", "note"),
        ("import torch  # model.cuda()", None, None),
    ],
)
def test_a_cpu_build_is_as_bad_as_a_gpu_was_wanted(env, diagnose, source, gpu, severity):
    install_torch(env, "2.5.1+cpu", cuda=None)
    findings = diagnose(env.python, source, gpu=gpu).findings
    expected = [("cpu-only-framework", severity)] if severity else []
    assert [(finding["id"], finding["severity"]) for finding in findings] == expected


def test_a_gpu_that_the_user_hid_is_not_wanted(env, diagnose):
    install_torch(env, cuda=None)
    assert diagnose(env.python, FALLS_BACK, {"CUDA_VISIBLE_DEVICES": ""}, gpu="sm_90").faults == []


def test_a_cuda_build_is_never_called_a_cpu_build(env, diagnose):
    install_torch(env)
    result = diagnose(env.python, TRAIN, gpu="sm_90")
    assert result.faults == []
    assert "cpu-only-framework" not in result.notes


def test_the_source_stays_out_of_the_trace(env, diagnose):
    install_torch(env, cuda=None)
    result = diagnose(env.python, "import torch\ntoken = 'hunter2'; torch.cuda.is_available()")
    assert result.notes == ["cpu-only-framework"]
    assert "hunter2" not in result.text


def test_how_conda_got_there(conda_env, diagnose):
    install_torch(conda_env, cuda=None)
    assert "unless CONDA_OVERRIDE_CUDA is set" in diagnose(conda_env.python, TRAIN).text
    conda_env.record("cpuonly", "2.0", [])
    result = diagnose(conda_env.python, TRAIN)
    assert "cpuonly makes conda choose CPU builds" in result.text
    assert result.fix_words[0][-1] == "cpuonly"


OTHERS = {
    "onnxruntime": ("onnxruntime", "providers = ['CUDAExecutionProvider']", "onnxruntime-gpu=="),
    "tensorflow": ("tensorflow_cpu", "lambda: list_physical_devices('GPU')", "[and-cuda]=="),
    "jax": ("jax", "raise RuntimeError(\"Unknown backend: 'gpu' requested\")", "jax[cuda12]=="),
}
CPU_BUILD_MARKS = {
    "onnxruntime": ("onnxruntime/capi/build_and_package_info.py", "package_name = 'onnxruntime'"),
    "tensorflow": ("tensorflow/python/platform/build_info.py", "info = {'is_cuda_build': False}"),
    "jax": ("jaxlib/__init__.py", ""),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_frameworks(env, diagnose, name):
    distribution, asks, cure = OTHERS[name]
    files = [write(env.site / name / "__init__.py", "import ctypes")]
    files.append(write(env.site / CPU_BUILD_MARKS[name][0], CPU_BUILD_MARKS[name][1]))
    env.record(distribution, "1.2.3", files)
    result = diagnose(env.python, f"import {name}\n{asks}", gpu="sm_90")
    assert result.faults == [("cpu-only-framework", "error")]
    assert f"{cure}1.2.3" in result.fix
    assert diagnose(env.python, f"import {name}", gpu="sm_90").faults == []


def test_a_cpu_torch_in_the_user_site_hides_the_cuda_one(tmp_path, diagnose):
    env = Environment(tmp_path / "env", user_site=True)
    install_torch(env)
    build_torch(site_of(tmp_path / "user"), "2.4.0+cpu", cuda=None)
    variables = {"PYTHONUSERBASE": tmp_path / "user"}
    result = diagnose(env.python, TRAIN, variables)
    assert result.faults == [("package-shadowed", "error")]
    assert result.run_after_fix().returncode == 0
    assert diagnose(env.python, "import torch", variables).faults == []


@pytest.mark.parametrize("variable", ["CONDA_PREFIX", "VIRTUAL_ENV"])
def test_another_interpreter_than_the_active_one(env, tmp_path, diagnose, variable):
    active = Environment(tmp_path / "train", "conda" if variable == "CONDA_PREFIX" else "pip")
    install_torch(active)
    variables = {variable: active.prefix}
    without_torch = diagnose(env.python, "import ctypes\n" + TRAIN, variables)
    assert without_torch.faults == [("wrong-interpreter", "error")]
    install_torch(env, cuda=None)
    result = diagnose(env.python, TRAIN, variables)
    assert result.faults == [("wrong-interpreter", "error")]
    assert str(active.python) in result.fix
    assert diagnose(env.python, "import torch", variables).faults == []


def test_another_interpreter_first_on_path(env, conda_env, diagnose):
    install_torch(conda_env)
    install_torch(env, cuda=None)
    path = f"{env.python.parent}:{conda_env.python.parent}:{os.defpath}"
    result = diagnose("python", TRAIN, {"CONDA_PREFIX": conda_env.prefix, "PATH": path})
    assert result.faults == [("wrong-interpreter", "error")]
    assert result.run_after_fix().returncode == 0


def test_an_active_environment_that_is_no_better(env, conda_env, diagnose):
    install_torch(conda_env, cuda=None)
    install_torch(env, cuda=None)
    result = diagnose(env.python, TRAIN, {"CONDA_PREFIX": conda_env.prefix})
    assert result.faults == [("cpu-only-framework", "error")]


def test_a_request_in_the_programs_own_module(env, tmp_path, diagnose):
    install_torch(env, cuda=None)
    write(tmp_path / "trainer.py", FALLS_BACK)
    result = diagnose(env.python, "import trainer", gpu="sm_90")
    assert result.faults == [("cpu-only-framework", "error")]
    assert f"line 2 of {tmp_path / 'trainer.py'}" in result.text


def test_the_cpu_wheel_of_onnxruntime_over_the_gpu_one(env, diagnose):
    mark, text = CPU_BUILD_MARKS["onnxruntime"]
    files = [write(env.site / "onnxruntime/__init__.py", "import ctypes"), write(env.site / mark)]
    env.record("onnxruntime-gpu", "1.22.0", files)
    write(env.site / mark, text)
    env.record("onnxruntime", "1.22.0", files)
    result = diagnose(env.python, "import onnxruntime")
    assert result.faults == [("library-overwritten", "warning")]
    assert result.fix_words[-1][-1] == "onnxruntime-gpu==1.22.0"


@pytest.mark.parametrize("fault", ["lib/libc10.so", "version.py"])
def test_a_stray_torch_that_does_not_import(env, tmp_path, diagnose, fault):
    install_torch(env)
    (build_torch(tmp_path / "stray", "2.6.0") / fault).unlink()
    result = diagnose(env.python, "import torch", {"PYTHONPATH": tmp_path / "stray"})
    assert result.faults == [("package-shadowed", "error")]
    assert result.run_after_fix().returncode == 0


def test_a_helper_on_another_python_is_not_the_wrong_interpreter(env, conda_env, diagnose):
    install_torch(conda_env)
    probe = [str(env.python), "-c", "import ctypes, torch"]
    source = f"import subprocess, torch\nsubprocess.run({probe!r})"
    assert diagnose(conda_env.python, source, {"CONDA_PREFIX": conda_env.prefix}).faults == []


@pytest.mark.parametrize(("cuda", "severity"), [(None, "warning"), ("12.4", "note")])
def test_a_running_kernel_on_another_interpreter(env, conda_env, cuda, severity):
    install_torch(conda_env)
    install_torch(env, cuda=cuda)
    command = [env.python, "-c", "import sys, torch; print(flush=True); sys.stdin.read()"]
    variables = environment(ISOLATED | {"CONDA_PREFIX": conda_env.prefix})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=variables, **pipes) as kernel:
        kernel.stdout.readline()
        first = cudatrace_json("pid", kernel.pid)["findings"][0]
    assert (first["id"], first["severity"]) == ("wrong-interpreter", severity)


@pytest.mark.parametrize(
    ("source", "is_blamed"),
    [
        ("raise SystemExit(not torch.cuda.is_available())", True),
        ("ready = torch.cuda.is_available()\nassert ready", True),
        ("raise ValueError('mixed precision requires a GPU')", True),
        ("raise ValueError('two GPU ids are the same')", False),
        ("assert 1 == 2", False),
        ("device = 'cuda' if torch.cuda.is_available() else 'cpu'\nassert 1 == 2", False),
    ],
)
def test_a_cpu_build_and_a_failure_that_does_not_name_it(env, diagnose, source, is_blamed):
    install_torch(env, cuda=None)
    result = diagnose(env.python, f"import torch\n{source}")
    assert result.faults == [("cpu-only-framework", "error")] * is_blamed


@pytest.mark.parametrize(
    ("source", "is_blamed"),
    [
        ("assert torch.cuda.is_available()", True),
        ("device = 'cuda' if torch.cuda.is_available() else 'cpu'\nassert 1 == 2", False),
        ("device = 'cuda' if torch.cuda.is_available() else 'cpu'\nexit('no data')", False),
    ],
)
def test_no_driver_is_not_blamed_when_the_program_takes_the_cpu(env, diagnose, source, is_blamed):
    install_torch(env)
    search = probing("/no/driver/libcuda.so.1")
    result = diagnose(env.python, f"import torch\n{search}{source}")
    assert result.faults == [("driver-missing", "error")] * is_blamed
