"""`cudatrace doctor --gpu`, on stand-ins. tests/lab/test_machines.py has the real wheels."""

import json
import platform
import re

import pytest

from support.environments import ISOLATED, write
from support.fatbins import entry, fatbin, section_source
from support.harness import compile_library, cudatrace
from support.standins import cudart_name, install_extension, install_torch

VOLTA_TO_HOPPER = ("sm_70", "sm_80", "sm_90")
LEVELS = ("error", "warning")


def with_code(path, images, *needs):
    code = section_source(fatbin(*images))
    return compile_library(path, code, *needs, "-Wl,-rpath,$ORIGIN")


def torch_with(env, images=VOLTA_TO_HOPPER, version="2.8.0", cuda="12.8", needs=()):
    lib = install_torch(env, version, cuda) / "lib"
    with_code(lib / "libtorch_cuda.so", images, lib / cudart_name(cuda), *needs)
    env.record("torch", version, [lib.parent])
    return lib


@pytest.fixture
def doctor(env, tmp_path):
    def doctor(*arguments):
        return cudatrace("doctor", "--static", *arguments, env.prefix, env=ISOLATED, cwd=tmp_path)

    return doctor


@pytest.fixture
def judge(doctor):
    def judge(gpus):
        """The verdict for each machine, and the faults as (severity, id)."""
        result = doctor("--json", "--gpu", gpus)
        assert result.returncode == 0, result.stderr
        report = json.loads(result.stdout)
        faults = [(f["severity"], f["id"]) for f in report["findings"] if f["severity"] != "note"]
        return [target["verdict"] for target in report["targets"]], faults

    return judge


def test_each_machine_in_the_order_given(env, doctor):
    torch_with(env)
    options = ["--gpu", "h100@535.104.05,gpu:p100:2", "--gpu", "8.6@12.4"]
    report = json.loads(doctor("--json", *options).stdout)
    assert [(t["gpu"], t["arch"], t["driver"], t["verdict"]) for t in report["targets"]] == [
        ("H100", "sm_90", "535.104.05", "runs"),
        ("P100", "sm_60", "580", "fails"),
        ("sm_86", "sm_86", "550", "runs"),
    ]
    text = doctor(*options).stdout
    assert "runs on 2 of 3 machines" in text.splitlines()[0]
    assert re.search(r"P100 +driver 580 +no +torch 2.8.0 has no code for sm_60", text)


@pytest.mark.parametrize(
    ("images", "cuda", "gpu", "verdict", "fault"),
    [
        (["sm_80"], "12.8", "L4@535", "runs", None),
        (["sm_80"], "12.8", "H100", "fails", "no-kernel-image"),
        (["sm_80"], "12.8", "A100@470", "fails", "driver-too-old"),
        (["sm_80"], "12.8", "A100@525.53", "fails", "driver-too-old"),
        (["sm_80"], "12.8", "A100@525", "runs", None),
        (["sm_80"], "13.0", "A100@575", "fails", "driver-too-old"),
        (["sm_80"], "13.0", "A100@700", "runs", None),
        ([entry("compute_80", isa="8.7")], "12.8", "H100@570", "jit", None),
        ([entry("compute_80", isa="8.7")], "12.8", "H100@535", "fails", "ptx-too-new"),
        ([entry("sm_90", compression="zstd")], "12.8", "H100@535", "fails", "driver-too-old"),
    ],
)
def test_what_decides(env, judge, images, cuda, gpu, verdict, fault):
    torch_with(env, images, cuda=cuda)
    assert judge(gpu) == ([verdict], [("error", fault)] if fault else [])


def test_a_gpu_that_comes_with_another_cpu(env, judge):
    torch_with(env)
    if platform.machine() == "aarch64":
        pytest.skip("this machine has that CPU")
    assert judge("GH200,sm_90") == (["fails", "runs"], [("error", "machine-other-cpu")])


def test_the_inverse_needs_no_option(env, doctor):
    torch_with(env, ["sm_70", "sm_80", entry("compute_80", isa="8.7")])
    runs_on = json.loads(doctor("--json").stdout)["runs_on"]
    assert runs_on["archs"][:6] == ["sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90"]
    assert (runs_on["jit_archs"][0], runs_on["oldest_driver"]) == ("sm_90", "525")
    assert "It needs sm_70 to sm_120, and driver 525 or later." in doctor().stdout


def test_this_machines_gpus_are_the_default(env, tmp_path):
    torch_with(env)
    listing = "echo '6.0, Tesla P100'; echo '6.0, Tesla P100'"
    write(tmp_path / "tools/nvidia-smi", f"#!/bin/sh\n{listing}\n").chmod(0o755)
    variables = ISOLATED | {"PATH": tmp_path / "tools"}
    report = json.loads(cudatrace("doctor", "--static", "--json", env.prefix, env=variables).stdout)
    assert [(t["gpu"], t["verdict"]) for t in report["targets"]] == [("Tesla P100", "fails")]


def test_a_driver_alone(env, doctor):
    torch_with(env, cuda="13.0")
    (target,) = json.loads(doctor("--json", "--driver", "12.8").stdout)["targets"]
    assert (target["gpu"], target["driver"], target["verdict"]) == (None, "570", "fails")


def test_a_part_of_cudnn_that_loads_late(env, judge, doctor):
    folder = env.site / "nvidia/cudnn/lib"
    front = compile_library(folder / "libcudnn.so.9")
    with_code(folder / "libcudnn_engines_precompiled.so.9", VOLTA_TO_HOPPER)
    with_code(folder / "libcudnn_ops.so.9", ["sm_80", "sm_90"])
    env.record("nvidia-cudnn-cu12", "9.14.0", [folder])
    torch_with(env, needs=[front])
    assert judge("V100,A100") == (["fails", "runs"], [("error", "no-kernel-image")])
    text = doctor("--gpu", "V100").stdout
    assert "nvidia-cudnn-cu12 9.14.0 has no code for sm_70" in text
    assert "nvidia-cudnn-cu12<9.11" in text


def test_libraries_that_torch_does_without(env, judge):
    sparse = with_code(env.site / "torch/lib/libcusparseLt.so.0", ["sm_80"])
    with_code(env.site / "torch/lib/libtorch_cuda_linalg.so", ["sm_80"])
    torch_with(env, needs=[sparse])
    assert judge("V100") == (["runs"], [])


def test_an_extension_without_code_is_a_warning(env, judge, doctor):
    torch_with(env)
    install_extension(env, "fastops", "1.0", cuda="12.8")
    folder = env.site / "fastops"
    with_code(folder / "libkernels.so", ["sm_80"])
    with_code(folder / "libhopper.so", ["sm_90a"])
    env.record("fastops", "1.0", [folder])
    assert judge("A100,H100") == (["runs", "runs"], [])
    assert judge("V100") == (["runs"], [("warning", "no-kernel-image")])
    assert "fastops 1.0 has no code for sm_70" in doctor("--gpu", "V100").stdout
    assert judge("P100") == (["fails"], [("error", "no-kernel-image")])
    statuses = [doctor("--gpu", "V100", "--fail-on", level).returncode for level in LEVELS]
    assert statuses == [0, 1]


def test_a_cpu_build(env, judge, doctor):
    install_torch(env, "2.8.0+cpu", None)
    assert judge("H100,A100") == (["fails", "fails"], [("error", "cpu-only-framework")])
    assert json.loads(doctor("--json").stdout)["runs_on"] is None
    assert doctor("--fail-on", "warning").returncode == 0


def test_a_cpu_build_beside_a_cuda_framework(env, judge):
    torch_with(env)
    write(env.site / "onnxruntime/__init__.py", "__version__ = '1.20.0'")
    compile_library(env.site / "onnxruntime/capi/libonnxruntime.so")
    env.record("onnxruntime", "1.20.0", [env.site / "onnxruntime"])
    assert judge("H100") == (["runs"], [])


@pytest.mark.parametrize(
    ("gpus", "words"),
    [
        ("P100@535,H100@535", ["torch==2.7.1"]),
        ("P100@535,B200@570", ["No single build", "For B200 with driver 570 there is torch 2.8"]),
        ("K20@470", ["No release of torch is known"]),
    ],
)
def test_the_build_that_would_run(env, doctor, gpus, words):
    torch_with(env)
    text = doctor("--gpu", gpus).stdout
    assert all(word in text for word in words), text


def test_the_page_has_a_grid(env, doctor):
    torch_with(env)
    page = doctor("--format", "html", "--gpu", "P100@535,H100@535").stdout
    grid = page.split('<table class="grid">')[1].split("</table>")[0]
    assert re.findall("<th>(.*?)</th>", grid)[1:] == [
        "P100 with driver 535",
        "H100 with driver 535",
    ]
    cells = re.findall('<td class="(.*?)">(.*?)</td>', grid)
    assert cells == [("plain", "torch 2.8.0"), ("bad", "no code"), ("good", "runs")]


def test_a_saved_trace_keeps_the_answer(env, tmp_path):
    torch_with(env)
    text = cudatrace("doctor", "--gpu", "P100", env.python, env=ISOLATED, cwd=tmp_path).stdout
    trace = re.search("^Trace: (.*)", text, re.M)[1]
    report = json.loads(cudatrace("report", "--json", trace).stdout)
    assert report["findings"][0]["title"] == "torch 2.8.0 has no code for sm_60."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--gpu", "RTX 6000"], "RTX A6000 (sm_86), RTX 6000 Ada (sm_89)"),
        (["--gpu", "RTX 4009"], "Nearest: RTX 4090"),
        (["--gpu", "H100,"], "no GPU is known as ''"),
        (["--gpu", "gpu:4"], "no GPU is known as 'gpu:4'"),
        (["--gpu", "B200@535"], "needs driver 570 or later"),
        (["--gpu", "V100", "--driver", "590"], "the last driver for that GPU is 580"),
        (["--gpu", "H100@new"], "such as 535"),
        (["--fail-on", "note"], "error or warning"),
    ],
)
def test_what_is_no_machine(doctor, options, message):
    result = doctor(*options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
