"""Fix commands name the environment's own installer, and builds that suit the machine."""

import os
import shlex

import pytest

from support.environments import Environment, record_wheel, write
from support.standins import NEW_SYMBOL, build_extension, install_extension, install_torch

DETECT = "import torchvision\ntorchvision.nms()\n"
TRAIN = "import torch\ntorch.Tensor().cuda()\n"
AGAIN = ["--force-reinstall", "--no-deps"]
INDEX = "https://download.pytorch.org/whl/"


def tool_on_path(tmp_path, name):
    tool = write(tmp_path / "tools" / name, "#!/bin/sh\n", executable=True)
    return str(tool), {"PATH": f"{tool.parent}:{os.defpath}"}


@pytest.mark.parametrize("folder", ["env", "my env; $(touch x) 'é'"])
def test_pip_by_its_own_python_whatever_the_path(tmp_path, diagnose, folder):
    env = Environment(tmp_path / folder)
    install_torch(env)
    install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL])
    assert diagnose(env.python, DETECT).fix_words == [
        [str(env.python), "-m", "pip", "install", *AGAIN, "torchvision==0.20.1"]
    ]


def test_uv_where_there_is_no_pip(tmp_path, diagnose):
    env = Environment(tmp_path / "env", "uv")
    uv, variables = tool_on_path(tmp_path, "uv")
    install_torch(env)
    install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL])
    assert diagnose(env.python, DETECT, variables).fix_words == [
        [uv, "pip", "install", "--python", str(env.python), *AGAIN, "torchvision==0.20.1"]
    ]


@pytest.mark.parametrize(
    ("torch", "cuda", "expected"),
    [
        ("2.5.1+cu124", "12.4", ["torchvision==0.20.1"]),
        ("2.5.1+cu118", "11.8", ["torchvision==0.20.1", "--index-url", f"{INDEX}cu118"]),
        ("2.0.1+cpu", None, ["torchvision==0.15.2", "--index-url", f"{INDEX}cpu"]),
    ],
)
def test_a_companion_comes_from_where_torchs_flavor_is(env, diagnose, torch, cuda, expected):
    install_torch(env, torch, cuda)
    install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL], cuda=cuda)
    [words] = diagnose(env.python, DETECT).fix_words
    assert words[words.index("--no-deps") + 1 :] == expected


def test_a_nightly_torch_gets_advice_not_a_release(env, diagnose):
    install_torch(env, "2.6.0.dev20241112+cu124")
    install_extension(env, symbols=[NEW_SYMBOL])
    assert diagnose(env.python, DETECT).fix.startswith("Install a build of torchvision for torch")


def test_the_resolver_finds_an_extension_while_torch_is_pinned(env, diagnose):
    install_torch(env)
    install_extension(env, "xformers", "0.0.29", ["torch==2.6.0"], symbols=[NEW_SYMBOL])
    [words] = diagnose(env.python, "import xformers\nxformers.nms()").fix_words
    ahead, back = words[: words.index("||")], words[words.index("||") + 1 :]
    assert ahead[4:] == ["--only-binary", "xformers", "xformers>=0.0.21,<0.0.29", "torch==2.5.1"]
    assert back[3:] == ["install", "torch==2.6.0"]


def test_conda_keeps_its_cuda_torch_on_a_machine_with_no_driver(conda_env, tmp_path, diagnose):
    conda, variables = tool_on_path(tmp_path, "conda")
    install_torch(conda_env, cuda="11.8")
    install_extension(conda_env, version="0.21.0", symbols=[NEW_SYMBOL], cuda="11.8")
    [words] = diagnose(conda_env.python, DETECT, variables).fix_words
    assert words[:3] == ["CONDA_OVERRIDE_CUDA=11.8", conda, "install"]
    assert words[words.index("-p") + 1] == str(conda_env.prefix)
    assert words[-2:] == ["torchvision=0.20.*=cuda*118*", "pytorch=2.5.1=cuda118_h0_0"]


def test_micromamba_downloads_a_package_before_it_replaces_it(conda_env, tmp_path, diagnose):
    micromamba, variables = tool_on_path(tmp_path, "micromamba")
    install_torch(conda_env)
    (install_extension(conda_env) / "_C.so").unlink()
    _, download, install = diagnose(conda_env.python, DETECT, variables).fix.split(" && ")
    assert f"{micromamba} create --download-only " in download
    assert install.endswith(" --force-reinstall --no-deps torchvision=0.20.1=cuda124_h0_0 )")


def test_pip_over_conda_is_undone_after_a_trial(conda_env, tmp_path, diagnose):
    _, variables = tool_on_path(tmp_path, "conda")
    install_torch(conda_env)
    install_extension(conda_env)
    for stale in conda_env.site.glob("torchvision-*/*"):
        stale.unlink()
    (conda_env.site / "torchvision-0.20.1.dist-info").rmdir()
    folder = build_extension(conda_env.site, version="0.21.0", symbols=[NEW_SYMBOL, "_ZN2at3newEv"])
    record_wheel(conda_env.site, "torchvision", "0.21.0", [folder])
    result = diagnose(conda_env.python, DETECT, variables)
    assert result.faults == [("extension-torch-mismatch", "error")]
    assert "pip installed it over conda's 0.20.1" in result.text
    trial, uninstall, _, install = map(shlex.split, result.fix.split(" && "))
    assert "--dry-run" in trial
    assert uninstall == [str(conda_env.python), "-m", "pip", "uninstall", "-y", "torchvision"]
    assert install[-4:-1] == [*AGAIN, "torchvision=0.20.1=cuda124_h0_0"]


@pytest.mark.parametrize(
    ("torch", "gpu", "driver", "expected"),
    [
        ("2.5.1", "sm_90", "580.95.05", ["torch==2.5.1", "torchvision==0.20.1"]),
        ("2.11.0", "sm_90", "550.54.15", ["torch==2.10.0", "torchvision==0.25.0"]),
        ("2.7.1", "sm_120", "580.95.05", ["torch==2.8.0", "torchvision==0.23.0"]),
        ("2.8.0", "sm_61", "580.95.05", ["torch==2.7.1", "torchvision==0.22.1"]),
        (
            "2.5.1",
            "sm_80",
            "470.256.02",
            ["torch==2.5.1", "torchvision==0.20.1", "--index-url", f"{INDEX}cu118"],
        ),
    ],
)
def test_a_cuda_torch_that_suits_the_driver_and_gpu(env, diagnose, torch, gpu, driver, expected):
    install_torch(env, f"{torch}+cpu", cuda=None)
    install_extension(env, cuda=None)
    commands = diagnose(env.python, TRAIN, gpu=gpu, driver=driver).fix_words
    assert commands[-1][4:] == expected
    # pip takes X+cpu to satisfy ==X.
    assert ("--force-reinstall" in commands[0]) == (expected[0] == f"torch=={torch}")


def test_the_only_copy_is_replaced_where_it_is(env, tmp_path, diagnose):
    install_torch(env)
    folder = build_extension(tmp_path / "extra", version="0.21.0", symbols=[NEW_SYMBOL])
    record_wheel(folder.parent, "torchvision", "0.21.0", [folder])
    [words] = diagnose(env.python, DETECT, {"PYTHONPATH": folder.parent}).fix_words
    assert words[words.index("--target") + 1] == str(folder.parent)


@pytest.mark.parametrize(("gpu", "limit"), [(None, []), ("sm_70", ["cuda-version<13"])])
def test_condas_solver_chooses_the_cuda_build(conda_env, diagnose, gpu, limit):
    install_torch(conda_env, "2.11.0", cuda=None)
    install_extension(conda_env, version="0.26.0", cuda=None)
    [words] = diagnose(conda_env.python, TRAIN, gpu=gpu).fix_words
    specs = words[words.index("conda-forge") + 1 :]
    assert specs == [*limit, "pytorch=2.11.*=cuda*", "torchvision=*=cuda*"]
    assert words[0].startswith("CONDA_OVERRIDE_CUDA=") == (gpu is None)
