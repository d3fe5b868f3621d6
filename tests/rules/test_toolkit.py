"""The nvcc that torch would compile an extension with."""

import json
import os

import pytest

from support.environments import write
from support.harness import compile_c
from support.standins import install_torch

COMPILES = """
import os, subprocess, sys, torch
sys.exit(subprocess.run([os.environ["CUDA_HOME"] + "/bin/nvcc", "-c", "kernel.cu"]).returncode)
"""


def toolkit(root, version, nvcc_status=0):
    write(root / "version.json", json.dumps({"cuda": {"version": version}}))
    compile_c(root / "bin/nvcc", f"int main(void) {{ return {nvcc_status}; }}")
    return root


@pytest.fixture(autouse=True)
def torch_for_cuda_12_4(env):
    install_torch(env, cuda="12.4")


@pytest.mark.parametrize("variable", ["CUDA_HOME", "CUDA_PATH", "PATH"])
def test_another_major_is_a_note_when_nothing_is_compiled(env, tmp_path, diagnose, variable):
    root = toolkit(tmp_path / "cuda", "11.8.0")
    value = f"{root}/bin:{os.defpath}" if variable == "PATH" else root
    result = diagnose(env.python, "import torch", {variable: value})
    assert (result.faults, result.notes) == ([], ["toolkit-mismatch"])
    assert "11.8" in result.title


def test_cuda_home_outranks_path_and_another_minor_suits(env, tmp_path, diagnose):
    variables = {
        "CUDA_HOME": toolkit(tmp_path / "near", "12.1.1"),
        "PATH": f"{toolkit(tmp_path / 'far', '11.8.0')}/bin:{os.defpath}",
    }
    assert diagnose(env.python, COMPILES, variables).findings == []


@pytest.mark.parametrize(("status", "severity"), [(1, "error"), (0, "warning")])
def test_a_build_that_ran_another_major(env, tmp_path, diagnose, status, severity):
    wrong = toolkit(tmp_path / "cuda-11.8", "11.8.0", status)
    right = toolkit(tmp_path / "cuda-12.4", "12.4.1")
    variables = {"CUDA_HOME": wrong, "PATH": f"{right}/bin:{os.defpath}"}
    result = diagnose(env.python, COMPILES, variables)
    assert result.faults == [("toolkit-mismatch", severity)]
    assert f"The build ran {wrong}/bin/nvcc on kernel.cu" in result.text
    assert result.fix_words == [["export", f"CUDA_HOME={right}"]]
    assert result.run_after_fix().returncode == 0


def test_a_build_with_no_nvcc(env, tmp_path, diagnose):
    variables = {"CUDA_HOME": tmp_path / "nowhere"}
    result = diagnose(env.python, COMPILES, variables)
    assert result.faults == [("toolkit-mismatch", "error")]
    assert "found none" in result.title
    assert diagnose(env.python, "import torch\nraise SystemExit(1)", variables).faults == []


def test_a_failed_build_with_the_right_nvcc_blames_nothing(env, tmp_path, diagnose):
    root = toolkit(tmp_path / "cuda", "12.4.1", nvcc_status=1)
    result = diagnose(env.python, COMPILES, {"CUDA_HOME": root})
    assert result.findings == []
    assert f"The build ran {root}/bin/nvcc (CUDA 12.4.1)" in result.text


def test_a_build_in_the_installers_own_environment(env, tmp_path, diagnose):
    refusal = "The detected CUDA version (12.4) mismatches the version that was used to compile"
    check = write(
        tmp_path / "pip-build-env-x1/cpp_extension.py", f"raise RuntimeError({refusal!r})"
    )
    result = diagnose(env.python, f"import ctypes, runpy\nrunpy.run_path({str(check)!r})")
    assert result.faults == [("toolkit-mismatch", "error")]
    assert "--no-build-isolation" in result.fix


def test_a_machine_with_no_driver_is_not_blamed_for_a_failed_build(env, tmp_path, diagnose):
    asks = "import ctypes\ntry:\n ctypes.CDLL('libcuda.so.1')\nexcept OSError:\n pass\n"
    wrong = toolkit(tmp_path / "cuda-11.8", "11.8.0", nvcc_status=1)
    result = diagnose(env.python, asks + COMPILES, {"CUDA_HOME": wrong})
    assert result.faults == [("toolkit-mismatch", "error")]
