"""A fix keeps what other packages require, and removes nothing that it cannot put back."""

import shlex
import shutil

import pytest

from support.cuda_libraries import install, library, loading
from support.environments import Environment, record_wheel, write
from support.standins import NEW_SYMBOL, build_extension, install_extension, install_torch

XFORMERS = "import xformers\nxformers.nms()\n"


def plain(env, name, version, *requires):
    return env.record(name, version, [write(env.site / f"{name.replace('-', '_')}.py")], requires)


def engine(env, soname, *requires, name="engine"):
    """A package whose library needs `soname`, which is nowhere."""
    link = library(env.prefix.parent / "build" / soname)
    path = library(env.site / "engine" / "libengine.so", links=[link])
    link.unlink()
    env.record(name, "1.0", [path], requires)
    return loading(path)


def installs(found):
    """What follows `pip install` in each part of the fix's only line."""
    [line] = found.findings[0]["fix_commands"]
    return [shlex.split(part)[4:] for part in line.split(" || ")]


def misfit_xformers(env, *requires):
    install_torch(env)
    install_extension(env, "xformers", "0.0.27", ["torch==2.3.1", *requires], symbols=[NEW_SYMBOL])


def test_a_package_behind_torch_only_goes_forward(env, diagnose):
    misfit_xformers(env)
    plain(env, "torchvision", "0.20.1", "torch==2.5.1")
    found = diagnose(env.python, XFORMERS)
    assert installs(found) == [
        ["--only-binary", "xformers", "xformers>0.0.27", "torch==2.5.1"],
        ["torch==2.3.1", "torchvision==0.18.1"],
    ]
    assert "GB" in found.findings[0]["advice"]


def test_torch_goes_back_when_it_moved_alone(env, diagnose):
    misfit_xformers(env)
    plain(env, "torchvision", "0.18.1", "torch==2.3.1")
    assert installs(diagnose(env.python, XFORMERS)) == [["torch==2.3.1", "torchvision==0.18.1"]]


def test_a_package_that_pins_torch_moves_with_it_and_not_far(env, diagnose):
    misfit_xformers(env)
    plain(env, "server", "0.8.1", "torch==2.5.1")
    assert installs(diagnose(env.python, XFORMERS))[1] == ["torch==2.3.1", "server>=0.6,<0.8.1"]


@pytest.mark.parametrize("version", ["0.8.1+mine", "0.8.1.dev20250101"])
def test_torch_stays_for_a_package_that_no_index_has(env, diagnose, version):
    misfit_xformers(env)
    plain(env, "server", version, "torch==2.5.1")
    assert [words[-1] for words in installs(diagnose(env.python, XFORMERS))] == ["torch==2.5.1"]


def test_torch_does_not_go_back_past_the_gpu(env, diagnose):
    install_torch(env, "2.8.0", "12.8")
    install_extension(env, "xformers", "0.0.27", ["torch==2.3.1"], symbols=[NEW_SYMBOL])
    assert "torch==2.3.1" in diagnose(env.python, XFORMERS, gpu="sm_90").fix
    assert "torch==2.3.1" not in diagnose(env.python, XFORMERS, gpu="sm_120").fix


def test_an_upgrade_keeps_to_the_limits_of_others(env, diagnose):
    misfit_xformers(env, "numpy", "einops>=0.6")
    plain(env, "numpy", "1.26.4")
    plain(env, "einops", "0.7.0")
    plain(env, "trainer", "1.0", "xformers<0.0.30", "numpy<2", "einops>=0.5")
    assert installs(diagnose(env.python, XFORMERS))[0][2:] == [
        "xformers>0.0.27,<0.0.30",
        "numpy<2",
        "torch==2.5.1",
    ]


def test_nothing_is_offered_that_breaks_the_framework(env, diagnose):
    install_torch(env)
    [metadata] = env.site.glob("torch-*/METADATA")
    metadata.write_text(f"{metadata.read_text()}Requires-Dist: nvidia-cublas-cu12==91.0\n")
    plain(env, "nvidia-cublas-cu12", "91.0")
    program = engine(env, "libcublas.so.92", "nvidia-cublas-cu12>=92")
    [finding] = [f for f in diagnose(env.python, program).findings if f["severity"] == "error"]
    assert finding["fix_commands"] == [] and "That would break torch" in finding["advice"]


def test_all_that_a_package_lacks_comes_in_one_command(env, diagnose):
    requires = ["nvidia-cublas-cu12==92.1", "nvidia-cudnn-cu12", "sympy", "x; os_name == 'nt'"]
    found = diagnose(env.python, engine(env, "libcublas.so.92", *requires))
    assert found.faults == [("library-missing", "error")]
    assert found.title == "engine 1.0 needs nvidia-cublas-cu12 and 2 more, which are not installed."
    assert installs(found) == [["engine==1.0"]]


@pytest.mark.parametrize(("pip", "verb"), [("24.0", "--dry-run"), ("22.0.2", "download")])
def test_a_sibling_is_found_before_the_package_is_removed(env, tmp_path, diagnose, pip, verb):
    shutil.rmtree(env.site / "pip-24.0.dist-info")
    env.record("pip", pip, [env.site / "pip"])
    program = engine(env, "libcudart.so.11.0", name="engine-cuda11x")
    folder = library(tmp_path / "cuda" / "libcudart.so.12").parent
    found = diagnose(env.python, program, {"LD_LIBRARY_PATH": folder})
    assert found.title == "engine-cuda11x 1.0 is for CUDA 11, and you have CUDA 12."
    trial, removal, install = (shlex.split(part) for part in found.fix.split(" && "))
    assert verb in trial and trial[-1] == "engine-cuda12x>=1.0"
    assert removal[3:] == ["uninstall", "-y", "engine-cuda11x"]
    assert install[3:] == ["install", "engine-cuda12x>=1.0"]


@pytest.mark.parametrize(
    ("folder", "variables", "named"),
    [
        (f"spack/py-torch-2.5.1-{'abc234xy' * 4}", {}, "Spack's package py-torch-2.5.1"),
        ("apps/PyTorch/2.5.1-foss", {"LOADEDMODULES": "GCC/13:PyTorch/2.5.1-foss"}, "PyTorch/2.5"),
    ],
)
def test_a_sites_software_is_named_and_gets_no_pip(tmp_path, diagnose, folder, variables, named):
    env = Environment(tmp_path / folder)
    misfit_xformers(env)
    [finding, *_] = diagnose(env.python, XFORMERS, variables).findings
    assert finding["fix_commands"] == []
    assert named in finding["advice"] and "pip" not in finding["advice"]


def test_a_module_that_holds_nothing_at_fault_changes_nothing(env, diagnose):
    misfit_xformers(env)
    assert installs(diagnose(env.python, XFORMERS, {"LOADEDMODULES": "cuda/12.4:env"}))


def test_all_that_torch_left_behind_moves_in_one_command(env, diagnose):
    install_torch(env)
    install_extension(env, version="0.18.1", requires=["torch==2.3.1"], symbols=[NEW_SYMBOL])
    install_extension(env, "torchaudio", "2.3.1", ["torch==2.3.1"], symbols=[NEW_SYMBOL])
    [words] = installs(diagnose(env.python, "import torchaudio, torchvision\ntorchvision.nms()"))
    assert sorted(words[-2:]) == ["torchaudio==2.5.1", "torchvision==0.20.1"]


def test_an_old_torch_takes_numpy_back_with_it(env, diagnose):
    install_torch(env)
    install_extension(env, "xformers", "0.0.24", ["torch==2.2.0"], symbols=[NEW_SYMBOL])
    plain(env, "numpy", "2.2.6")
    assert installs(diagnose(env.python, XFORMERS))[1] == ["torch==2.2.0", "numpy<2"]


@pytest.mark.parametrize(("name", "is_built"), [("mmcv", True), ("other", False)])
def test_only_what_has_a_source_archive_is_built_again(env, diagnose, name, is_built):
    install_torch(env)
    install_extension(env, name, "2.1.0", ["torch"], symbols=[NEW_SYMBOL])
    commands = diagnose(env.python, f"import {name}\n{name}.nms()").findings[0]["fix_commands"]
    assert [command.split()[-1] for command in commands] == [f"{name}==2.1.0"] * is_built


def test_a_second_major_goes_into_a_folder_of_its_own(env, tmp_path, diagnose):
    install_torch(env)
    install(env, "nvidia-cudnn-cu12", "99.1", "libcudnn.so.99")
    found = diagnose(env.python, "import torch\n" + engine(env, "libcudnn.so.98"))
    folder = tmp_path / "home" / "cuda-12-for-engine"
    words, export = found.fix_words
    assert words[-4:] == ["--target", str(folder), "--no-deps", "nvidia-cudnn-cu12==98.*"]
    assert export[1].startswith(f"LD_LIBRARY_PATH={folder}/nvidia/cudnn/lib")


def test_nvtx_comes_from_a_release_that_still_has_its_library(env, diagnose):
    plain(env, "nvidia-nvtx-cu12", "12.9.79")
    found = diagnose(env.python, engine(env, "libnvToolsExt.so.1"))
    if not found.faults:
        pytest.skip("this machine has a libnvToolsExt.so.1 of its own")
    assert found.fix_words[0][3:] == ["install", "nvidia-nvtx-cu12<12.9"]


def test_opencv_without_a_display_becomes_headless(env, diagnose):
    found = diagnose(env.python, engine(env, "libGL.so.91", name="opencv-python"))
    assert found.title == "opencv-python 1.0 needs OpenGL, which was not found."
    assert found.fix.endswith("install opencv-python-headless==1.0")


@pytest.mark.parametrize("has_user", [False, True])
def test_a_cuda_wheel_gets_pypis_torch_unless_conda_counts_on_its_own(
    conda_env, diagnose, has_user
):
    install_torch(conda_env, cuda=None)
    folder = build_extension(conda_env.site, "xformers", "0.0.28")
    record_wheel(conda_env.site, "xformers", "0.0.28", [folder], ["torch==2.5.1"])
    if has_user:
        plain(conda_env, "lightning", "2.0", "pytorch >=2")
    parts = [shlex.split(part) for part in diagnose(conda_env.python, XFORMERS).fix.split(" && ")]
    if has_user:
        assert [words[-1] for words in parts] == ["pytorch=2.5.*=cuda*"]
    else:
        assert [words[-1] for words in parts] == ["torch==2.5.1", "pytorch", "torch==2.5.1"]


@pytest.mark.parametrize(("spelling", "is_searched"), [("cuda/", True), ("cuda/lib", False)])
def test_a_folder_is_on_the_search_path_however_it_is_spelled(
    env, tmp_path, diagnose, spelling, is_searched
):
    program = engine(env, "libcudart.so.11.0", name="engine-cuda11x")
    library(tmp_path / "cuda" / "libcudart.so.12")
    found = diagnose(env.python, program, {"LD_LIBRARY_PATH": f"{tmp_path}/{spelling}"})
    assert ("engine-cuda12x" in found.fix) == is_searched
