"""A torch extension that does not load, or that loads and does not fit."""

import shutil
import sys

import pytest

from support.environments import Environment, record_wheel, site_of, write
from support.harness import ROOT, compile_library, read_trace, report, write_trace
from support.standins import (
    NEW_ABI_SYMBOL,
    NEW_SYMBOL,
    OLD_SYMBOL,
    build_extension,
    build_extension_library,
    build_torch,
    defining,
    install_extension,
    install_torch,
)

DETECT = "import torchvision\ntorchvision.nms()\n"
TORCH_MISMATCH = [("extension-torch-mismatch", "error")]


def test_a_matching_extension_is_healthy(env, diagnose):
    install_torch(env)
    install_extension(env, requires=["torch (==2.5.1)"])
    assert diagnose(env.python, DETECT).faults == []


@pytest.mark.parametrize("flags", [(), ("--no-audit",)])
def test_the_hidden_symbol_is_shown_beside_the_nearest(env, diagnose, flags):
    install_torch(env)
    install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL], requires=["torch==2.6.0"])
    result = diagnose(env.python, DETECT, flags=flags)
    assert result.faults == TORCH_MISMATCH
    assert result.title == "torchvision 0.21.0 needs torch 2.6.0, and you have 2.5.1."
    assert "needs torch::autograd::VariableInfo::VariableInfo(at::Tensor const&, b" in result.text
    assert (
        "you have is torch::autograd::VariableInfo::VariableInfo(at::Tensor const&)" in result.text
    )
    assert "operator torchvision::nms does not exist" in result.text
    assert [load["harmless"] for load in result.json["failed_loads"]] == [False]


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        ("import fastops", "warning"),
        ("import fastops\ntry:\n fastops.nms()\nexcept Exception:\n raise SystemExit(1)", "error"),
        ("import fastops\nraise ValueError('the batch is empty')", "warning"),
        ("import fastops\nfastops.nms()", "error"),
    ],
)
def test_any_extension_with_or_without_an_exception(env, diagnose, source, severity):
    install_torch(env)
    install_extension(env, "fastops", "1.0", symbols=[NEW_SYMBOL])
    result = diagnose(env.python, source)
    assert result.faults == [("extension-torch-mismatch", severity)]
    assert "fastops 1.0" in result.title


def test_one_cause_in_many_processes_is_one_finding(env, diagnose):
    install_torch(env)
    install_extension(env, symbols=[NEW_SYMBOL])
    source = f"""
import subprocess, sys
for _ in range(3):
    subprocess.run([sys.executable, "-c", {DETECT!r}])
"""
    result = diagnose(env.python, source)
    assert result.faults == TORCH_MISMATCH
    assert not any(load["harmless"] for load in result.json["failed_loads"])


def test_a_missing_symbol_that_is_not_torchs_is_no_mismatch(env, diagnose):
    install_torch(env)
    install_extension(env, symbols=[OLD_SYMBOL, "jpeg_read_header"])
    assert diagnose(env.python, DETECT).faults == [("load-failed", "error")]


def test_a_lone_library_with_the_other_string_abi(env, diagnose, tmp_path):
    install_torch(env)
    library = build_extension_library(tmp_path / "my_op.so", symbols=[NEW_ABI_SYMBOL])
    result = diagnose(env.python, f"import torch\ntorch.ops.load_library({str(library)!r})")
    assert result.faults == [("extension-cxx-abi", "error")]
    assert "my_op.so" in result.title
    assert "-D_GLIBCXX_USE_CXX11_ABI=0" in result.fix


@pytest.mark.parametrize(
    ("torch_cuda", "words"),
    [(None, "is a CPU build"), ("11.8", "is a CUDA 11.8 build")],
)
def test_another_flavor(env, diagnose, torch_cuda, words):
    install_torch(env, cuda=torch_cuda)
    install_extension(env, cuda="12.4")
    result = diagnose(env.python, DETECT)
    assert result.faults[0][0] == "extension-flavor-mismatch"
    assert "built for CUDA 12" in result.title
    assert words in result.title


def test_another_cuda_major_that_loads_is_a_warning(env, diagnose, tmp_path):
    install_torch(env, cuda="11.8")
    install_extension(env, cuda="12.4")
    compile_library(tmp_path / "cuda/libcudart.so.12")
    result = diagnose(env.python, DETECT, {"LD_LIBRARY_PATH": tmp_path / "cuda"})
    assert result.faults == [("extension-flavor-mismatch", "warning")]


def test_another_cuda_minor_is_healthy(env, diagnose):
    install_torch(env, cuda="12.8")
    install_extension(env, cuda="12.1")
    assert diagnose(env.python, DETECT).faults == []


def test_outside_the_declared_range_is_a_warning_until_it_bites(env, diagnose):
    install_torch(env)
    install_extension(env, version="0.20.0", requires=["torch (==2.5.0)"])
    assert diagnose(env.python, DETECT).faults == [("extension-torch-mismatch", "warning")]
    bitten = diagnose(env.python, DETECT + "raise RuntimeError('torchvision::nms: bad schema')")
    assert bitten.faults == TORCH_MISMATCH


def test_a_data_error_inside_the_package_is_not_its_misfit_biting(env, diagnose):
    install_torch(env)
    folder = install_extension(env, version="0.20.0", requires=["torch (==2.5.0)"])
    write(folder / "datasets.py", "open('/no/torchvision/images')")
    result = diagnose(env.python, "import torchvision.datasets")
    assert result.faults == [("extension-torch-mismatch", "warning")]


def test_an_unusual_pair_that_declares_no_range_is_healthy(env, diagnose):
    install_torch(env)
    install_extension(env, version="0.19.1", requires=["torch"])
    assert diagnose(env.python, DETECT).faults == []


def test_condas_depends_outrank_the_usual_pairs(conda_env, diagnose):
    install_torch(conda_env, "2.7.1")
    install_extension(conda_env, version="0.24.0", requires=["pytorch >=2.7.1,<2.8.0a0"])
    assert diagnose(conda_env.python, DETECT).faults == []


NO_KERNEL = "Could not run 'torchvision::nms' with arguments from the 'CUDA' backend."


def test_a_cpu_extension_beside_cuda_torch(env, diagnose):
    install_torch(env)
    install_extension(env, cuda=None)
    assert diagnose(env.python, DETECT).faults == [("extension-without-cuda", "warning")]
    result = diagnose(env.python, DETECT + f"raise NotImplementedError({NO_KERNEL!r})")
    assert result.faults == [("extension-without-cuda", "error")]


def test_an_optional_part_that_fails_hides_no_misfit(env, diagnose):
    install_torch(env)
    folder = install_extension(env, cuda=None)
    build_extension_library(folder / "image.so", cuda=None, also_needs=["libavif.so.99"])
    probe = f"import torch\ntry:\n torch.ops.load_library({str(folder / 'image.so')!r})\n"
    source = f"{probe}except OSError:\n pass\n{DETECT}raise NotImplementedError({NO_KERNEL!r})"
    assert diagnose(env.python, source).faults == [("extension-without-cuda", "error")]


@pytest.mark.parametrize(("name", "torch_cuda"), [("torchaudio", "12.4"), ("torchvision", None)])
def test_cpu_extensions_that_are_healthy(env, diagnose, name, torch_cuda):
    install_torch(env, cuda=torch_cuda)
    install_extension(env, name, cuda=None)
    assert diagnose(env.python, f"import {name}\n{name}.nms()").faults == []


def test_a_deleted_extension(env, diagnose):
    install_torch(env)
    (install_extension(env) / "_C.so").unlink()
    result = diagnose(env.python, DETECT)
    assert result.faults == [("extension-not-loaded", "error")]
    assert "--force-reinstall --no-deps torchvision==0.20.1" in result.fix


def test_an_emptied_extension_is_damage(env, diagnose):
    install_torch(env)
    write(install_extension(env) / "_C.so")
    assert diagnose(env.python, DETECT).faults == [("library-damaged", "error")]


@pytest.mark.parametrize("name", ["torchvision", "fastops"])
def test_an_unbuilt_checkout_hides_the_package(env, diagnose, tmp_path, name):
    install_torch(env)
    installed = install_extension(env, name)
    shutil.copytree(installed, tmp_path / name, ignore=shutil.ignore_patterns("*.so"))
    result = diagnose(env.python, f"import {name}\n{name}.nms()")
    assert result.faults == [("extension-not-loaded", "error")]
    assert str(tmp_path / name) in result.title
    assert str(installed) in result.text


def test_an_extension_for_another_python(env, diagnose):
    install_torch(env)
    folder = build_extension(env.site)
    (folder / "_C.so").rename(folder / f"_C.cpython-3{sys.version_info.minor - 1}-linux-gnu.so")
    env.record("torchvision", "0.20.1", [folder])
    result = diagnose(env.python, DETECT)
    assert result.faults == [("extension-not-loaded", "error")]
    assert "another version of Python" in result.title


@pytest.mark.parametrize("name", ["torchmetrics", "torchaudio"])
def test_a_pure_python_package_built_on_torch_is_healthy(env, diagnose, name):
    install_torch(env)
    package = write(env.site / name / "__init__.py", "import torch\n")
    env.record(name, "1.0", [package], requires=["torch>=1.0"])
    result = diagnose(env.python, f"import {name}\nraise ValueError('{name}: bad')")
    assert result.faults == []


def test_an_operator_used_without_its_import(env, diagnose):
    install_torch(env)
    install_extension(env)
    source = "import torch\nraise RuntimeError('\\nUnknown builtin op: torchvision::nms.')"
    result = diagnose(env.python, source)
    assert result.faults == [("extension-not-loaded", "error")]
    assert "import torchvision" in result.fix


def stray_extension(site, **library):
    folder = build_extension(site, version="0.21.0", **library)
    record_wheel(site, "torchvision", "0.21.0", [folder])


def test_a_stray_extension_in_the_user_site(tmp_path, diagnose):
    env = Environment(tmp_path / "env", user_site=True)
    install_torch(env)
    install_extension(env)
    stray_extension(site_of(tmp_path / "user"), symbols=[NEW_SYMBOL])
    result = diagnose(env.python, DETECT, {"PYTHONUSERBASE": tmp_path / "user"})
    assert result.faults == [("package-shadowed", "error")]
    assert "VariableInfo" in result.text
    assert result.run_after_fix().returncode == 0


def test_a_stray_extension_on_pythonpath_costs_only_its_entry(env, tmp_path, diagnose):
    install_torch(env)
    install_extension(env)
    stray_extension(tmp_path / "old libs", symbols=[NEW_SYMBOL])
    kept = write(tmp_path / "it's mine/helper.py").parent
    result = diagnose(env.python, "import helper\n" + DETECT, {"PYTHONPATH": f"old libs/:{kept}"})
    assert result.faults == [("package-shadowed", "error")]
    assert result.fix_words == [["export", f"PYTHONPATH={kept}"]]
    assert result.run_after_fix().returncode == 0


def test_a_stray_extension_that_works_is_healthy(env, tmp_path, diagnose):
    install_torch(env)
    install_extension(env)
    stray_extension(tmp_path / "newer")
    assert diagnose(env.python, DETECT, {"PYTHONPATH": tmp_path / "newer"}).faults == []


def test_the_only_copy_is_not_a_stray(env, tmp_path, diagnose):
    install_torch(env)
    stray_extension(tmp_path / "extra", symbols=[NEW_SYMBOL])
    assert diagnose(env.python, DETECT, {"PYTHONPATH": tmp_path / "extra"}).faults == TORCH_MISMATCH


def test_a_stray_torch_breaks_the_environments_extension(env, tmp_path, diagnose):
    install_torch(env)
    install_extension(env, requires=["torch==2.5.1"])
    build_torch(tmp_path / "stray", "2.6.0", symbols=[NEW_SYMBOL])
    result = diagnose(env.python, DETECT, {"PYTHONPATH": tmp_path / "stray"})
    assert result.faults == [("package-shadowed", "error")]
    assert result.title.startswith("torch 2.6.0 from PYTHONPATH")
    assert result.run_after_fix().returncode == 0


def test_a_preloaded_libtorch_of_another_build(env, tmp_path, diagnose):
    install_torch(env)
    install_extension(env)
    foreign = compile_library(tmp_path / "libtorch/lib/libtorch_cpu.so", defining([NEW_SYMBOL]))
    result = diagnose(env.python, DETECT, {"LD_PRELOAD": foreign})
    assert result.faults == [("foreign-libtorch", "error")]
    assert result.run_after_fix().returncode == 0


def test_torchs_own_library_preloaded_is_healthy(env, diagnose):
    own = install_torch(env) / "lib/libtorch_cpu.so"
    install_extension(env)
    assert diagnose(env.python, DETECT, {"LD_PRELOAD": own}).faults == []


@pytest.mark.parametrize(("libtorch", "faults"), [("2.5.1", []), ("2.4.0", ["foreign-libtorch"])])
def test_condas_libtorch_package(conda_env, diagnose, libtorch, faults):
    folder = build_torch(conda_env.site)
    link, shared = folder / "lib/libc10.so", conda_env.prefix / "lib/libc10.so"
    link.rename(shared)
    link.symlink_to(shared)
    conda_env.record("libtorch", libtorch, [shared])
    conda_env.record("torch", "2.5.1", [folder], conda_name="pytorch")
    assert [id for id, _ in diagnose(conda_env.python, "import torch").faults] == faults


@pytest.mark.parametrize(("namespace", "is_blamed"), [("det_ops", True), ("aten", False)])
def test_a_cpu_build_whose_operators_have_another_name(env, diagnose, namespace, is_blamed):
    install_torch(env)
    install_extension(env, "fastdet", "1.0", cuda=None)
    install_extension(env, "torchaudio", "2.5.1", cuda=None)
    message = f"Could not run '{namespace}::nms' with arguments from the 'CUDA' backend."
    result = diagnose(env.python, f"import fastdet, torchaudio\nraise RuntimeError({message!r})")
    assert result.faults == [("extension-without-cuda", "error")] * is_blamed
    assert ("fastdet" in result.title) == is_blamed


def install_with_top_level_module(site, symbol=OLD_SYMBOL):
    """A package laid out as flash-attn is. Returns its compiled module."""
    source = "import ctypes, importlib.util, torch\n"
    source += "spec = importlib.util.find_spec('kernels_gpu') or __import__('kernels_gpu')\n"
    start = write(site / "attention" / "__init__.py", source + "ctypes.CDLL(spec.origin)")
    module = build_extension_library(site / "kernels_gpu.so", symbols=[symbol])
    record_wheel(site, "attention", "1.0", [start, module])
    return module


def test_a_stray_top_level_module(env, diagnose, tmp_path):
    install_torch(env)
    install_with_top_level_module(env.site)
    stray = install_with_top_level_module(tmp_path / "extra", NEW_SYMBOL)
    result = diagnose(env.python, "import attention", {"PYTHONPATH": stray.parent})
    assert result.faults == [("package-shadowed", "error")]
    assert result.run_after_fix().returncode == 0


def test_a_lost_top_level_module(env, diagnose):
    install_torch(env)
    install_with_top_level_module(env.site).unlink()
    result = diagnose(env.python, "import attention")
    assert result.faults == [("extension-not-loaded", "error")]
    assert "attention==1.0" in result.fix


def test_a_missing_cxx_operator_is_torchs_too(env, diagnose):
    install_torch(env)
    install_extension(env, symbols=["_ZN2atlsERSoRKNS_6TensorE"])
    assert diagnose(env.python, DETECT).faults == TORCH_MISMATCH


def test_two_environments_share_one_torch(tmp_path):
    original = ROOT / "tests/fixtures/lab/pip-own-op-new-abi.trace"
    records = read_trace(original)
    records["frameworks"].insert(0, {**records["frameworks"][0], "environment": "/opt/base"})
    shared = write_trace(tmp_path / "shared.trace", records)
    assert report(shared)["findings"][0]["id"] == "extension-cxx-abi"
