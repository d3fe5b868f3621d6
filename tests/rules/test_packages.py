"""Packages that do not fit each other, their Python, or their own records."""

import shutil
import subprocess
import sys

import pytest

from support.environments import ISOLATED, Environment, record_conda, record_wheel, write
from support.harness import compile_library, cudatrace_json, environment
from support.standins import NEW_SYMBOL, install_extension, install_torch

OTHER_PYTHON = f"cpython-3{sys.version_info.minor - 1}-x86_64-linux-gnu"
OUT_OF_MEMORY = "def train():\n    raise RuntimeError('CUDA out of memory')\n"


def install(env, name, version, sources, requires=(), module=None):
    """`sources` is the text of __init__.py, or texts by their path in the package."""
    sources = sources if isinstance(sources, dict) else {"__init__.py": sources}
    files = [write(env.site / (module or name) / path, text) for path, text in sources.items()]
    env.record(name, version, files, requires)
    return env.site / (module or name)


def error(id):
    return [(id, "error")]


def test_a_pin_that_is_not_met(env, diagnose):
    install(env, "hub", "1.0", "")
    install(env, "diffuse", "0.25", "from hub import download", ["hub>=0.20,<0.26"])
    result = diagnose(env.python, "import diffuse")
    assert result.faults == error("requirement-unmet")
    assert result.title == "diffuse 0.25 needs hub >=0.20,<0.26, and you have 1.0."
    assert "hub>=0.20,<0.26" in result.fix


def test_a_package_that_checks_the_version_itself(env, diagnose):
    install(env, "tokens", "0.19.1", "")
    check = "def load():\n    raise ValueError('tokens>=0.20 is required, found 0.19.1')"
    install(env, "models", "4.46", check, ["tokens>=0.20"])
    result = diagnose(env.python, "import models\nmodels.load()")
    assert result.faults == error("requirement-unmet")
    assert result.title == "models 4.46 needs tokens 0.20 or later, and you have 0.19.1."


def test_all_that_is_absent_is_one_finding(env, diagnose):
    requires = ["regex", "PyYAML>=5", "old; python_version < '3'", "gui; extra == 'gui'"]
    install(env, "models", "1.0", "import yaml", requires)
    result = diagnose(env.python, "import models")
    assert result.faults == error("requirement-unmet")
    assert result.title == "models 1.0 needs pyyaml, which is not installed."
    assert {"regex", "pyyaml>=5"} <= set(result.fix_words[0])
    assert not {"old", "gui"} & set(result.fix_words[0])


def test_what_only_an_extra_brings(env, diagnose):
    source = "def show():\n    import plotter"
    install(env, "models", "1.0", source, ["plotter>=3; extra == 'plots'"])
    assert diagnose(env.python, "import models").findings == []
    result = diagnose(env.python, "import models\nmodels.show()")
    assert result.faults == error("requirement-unmet")
    assert "[plots]" in result.text


def test_condas_requirements_bind_a_wheel_that_came_later(conda_env, diagnose):
    install(conda_env, "arrays", "1.26", "old = 1")
    install(conda_env, "tables", "2.0", "from arrays import old", ["arrays >=1.2,<2.0a0"])
    shutil.rmtree(conda_env.site / "arrays-1.26.dist-info")
    record_wheel(conda_env.site, "arrays", "2.2", [write(conda_env.site / "arrays/__init__.py")])
    record_conda(conda_env.prefix, "zlib", "1.3", "0", [], ["__glibc >=2.17"])
    result = diagnose(conda_env.python, "import tables")
    assert result.faults == error("requirement-unmet")
    assert result.title == "tables 2.0 needs arrays >=1.2,<2.0a0, and you have 2.2."


@pytest.mark.parametrize(
    "ending",
    [
        "pass",
        "models.train()",
        "import algebra\nalgebra.slove",
        "import absent_module",
        "raise SystemExit(1)",
        "try:\n    import models.extra\nexcept ImportError:\n    raise SystemExit('no data')",
    ],
)
def test_an_unmet_pin_that_did_no_harm_is_a_note(env, diagnose, ending):
    install(env, "algebra", "1.14", "")
    sources = {"__init__.py": "import algebra\n" + OUT_OF_MEMORY, "extra.py": "import regex"}
    install(env, "models", "2.5", sources, ["algebra==1.13.1", "regex"])
    install(env, "idle", "1.0", "", ["algebra<1"])
    result = diagnose(env.python, f"import models\n{ending}")
    assert (result.faults, result.notes) == ([], ["requirement-unmet"])


def test_packages_are_known_through_a_linked_folder(env, tmp_path, diagnose):
    install(env, "hub", "1.0", "")
    install(env, "diffuse", "0.25", "from hub import download", ["hub<1"])
    (tmp_path / "home").symlink_to(tmp_path)
    result = diagnose(tmp_path / "home/env/bin/python", "import diffuse")
    assert result.faults == error("requirement-unmet")


@pytest.mark.parametrize(
    "use", ["import kernels.ops", "from kernels import ops", "import kernels\nkernels.ops"]
)
def test_a_name_that_another_package_no_longer_has(env, diagnose, use):
    install(env, "kernels", "3.4", "")
    install(env, "quantize", "0.45", use)
    result = diagnose(env.python, "import quantize")
    assert result.faults == error("package-incompatible")
    assert result.title == "quantize 0.45 does not work with kernels 3.4."
    assert diagnose(env.python, use).faults == []


def test_a_name_that_the_user_gave_is_not_the_packages_fault(env, diagnose):
    install(env, "layers", "2.0", "")
    install(env, "builder", "1.0", "import layers\ndef build(name):\n    getattr(layers, name)")
    assert diagnose(env.python, "import builder\nbuilder.build('Rellu')").faults == []


def test_a_name_that_is_known_to_have_gone_gives_the_way_back(env, diagnose):
    install(env, "huggingface-hub", "0.36.0", "", module="huggingface_hub")
    result = diagnose(env.python, "from huggingface_hub import cached_download")
    assert result.faults == error("package-incompatible")
    assert "huggingface-hub<0.26" in result.fix
    assert "Change that line of program.py" in result.text


@pytest.mark.parametrize("module", ["my_cuda_ops", "loader.libfoo", "my_array_utils"])
def test_a_module_that_the_user_named_is_not_the_packages_lack(env, diagnose, module):
    install(env, "loader", "1.0", "def load(name): __import__(name)", ["ray; extra == 'tune'"])
    assert diagnose(env.python, f"import loader\nloader.load('{module}')").faults == []


def test_a_package_without_its_compiled_part(env, diagnose):
    sources = {"__init__.py": "", "ops.py": "import vision._ext", "text.py": "import vision.txet"}
    install(env, "vision-lite", "2.1", sources, module="vision")
    result = diagnose(env.python, "import vision.ops")
    assert result.faults == error("extension-not-loaded")
    assert "vision-lite 2.1" in result.title
    assert "compiled" not in diagnose(env.python, "import vision.text").text


def test_a_private_name_of_a_plain_module_is_no_compiled_part(env, diagnose):
    install(env, "text", "1.0", {"__init__.py": "from .tools import _split", "tools.py": ""})
    assert diagnose(env.python, "import text").faults == error("package-failed")


def install_two_in_one_folder(env):
    full = {"__init__.py": "def show(): pass", "core.py": "full", "contrib/__init__.pyi": ""}
    install(env, "cv-full", "4.10", full, module="cv")
    show = "def show():\n    raise RuntimeError('rebuild the library with GTK')\n"
    show += "def resize():\n    raise ValueError('the size is empty')\n"
    show += "def area():\n    raise RuntimeError('cv: Assertion failed: npoints >= 0')"
    install(env, "cv-headless", "4.10", {"__init__.py": show, "core.py": "bare"}, module="cv")
    shutil.rmtree(env.site / "cv/contrib")


@pytest.mark.parametrize("use", ["cv.show()", "cv.contrib"])
def test_a_sibling_that_overwrote_another(env, diagnose, use):
    install_two_in_one_folder(env)
    result = diagnose(env.python, f"import cv\n{use}")
    assert result.faults == error("package-conflict")
    assert result.title == "cv-headless 4.10 has overwritten cv-full 4.10."
    assert [words[-1] for words in result.fix_words] == ["cv-headless", "cv-full==4.10"]


@pytest.mark.parametrize("use", ["pass", "cv.resize()", "cv.area()", "cv.imraed"])
def test_siblings_that_work_are_a_note(env, diagnose, use):
    install_two_in_one_folder(env)
    result = diagnose(env.python, f"import cv\n{use}")
    assert (result.faults, result.notes) == ([], ["package-conflict"])


@pytest.mark.parametrize(("name", "faults"), [("encode", error("package-conflict")), ("sign", [])])
def test_an_unrelated_package_took_the_name_of_a_module(env, diagnose, name, faults):
    sources = {"__init__.py": "from .api import encode", "api.py": "\ndef encode(): pass"}
    install(env, "pytoken", "2.9", {**sources, "keys.py": "one"}, module="tokens")
    install(env, "tokens", "1.3", {"__init__.py": "", "keys.py": "other"})
    assert diagnose(env.python, f"import tokens\ntokens.{name}").faults == faults


def test_an_older_copy_written_over_the_one_that_is_needed(env, diagnose):
    install(env, "base", "2.8", {"__init__.py": "new = 1\n" + OUT_OF_MEMORY, "a.py": "new"})
    install(env, "vision", "0.23", "from base import new", ["base==2.8"])
    install(env, "base", "2.4", {"__init__.py": OUT_OF_MEMORY, "a.py": "older"})
    result = diagnose(env.python, "import vision")
    assert result.faults == error("package-conflict")
    assert result.title == "base is installed twice, as 2.8 and 2.4."
    assert result.fix_words[-1][-1] == "base==2.8"
    assert diagnose(env.python, "import base\nbase.train()").faults == []


def test_a_record_that_an_upgrade_left_empty(env, diagnose):
    install(env, "arrays", "2.2", "")
    (env.site / "arrays-1.26.dist-info").mkdir()
    check = "import arrays\nraise ValueError('Unable to compare versions for arrays: found=None')"
    install(env, "models", "4.0", check)
    assert diagnose(env.python, "import models").faults == error("package-conflict")


def test_a_package_whose_files_went_with_its_sibling(env, diagnose):
    folder = install(env, "cv-headless", "4.10", "def read(): pass", module="cv")
    (folder / "__init__.py").unlink()
    result = diagnose(env.python, "import cv\ncv.read()")
    assert result.faults == error("package-incomplete")
    assert "cv-headless==4.10" in result.fix
    folder.rmdir()
    assert diagnose(env.python, "import cv").faults == error("package-incomplete")
    assert diagnose(env.python, "import json").findings == []


def test_a_foreign_library_stands_in_for_a_lost_one(env, tmp_path, diagnose):
    own = compile_library(env.site / "nvidia/cudnn/lib/libcudnn.so.9")
    env.record("nvidia-cudnn-cu12", "9.1.0.70", [own])
    foreign = compile_library(tmp_path / "cuda/libcudnn.so.9")
    source = "import ctypes\nctypes.CDLL('libcudnn.so.9')"
    variables = {"LD_LIBRARY_PATH": foreign.parent}
    assert diagnose(env.python, source, variables).faults == []
    own.unlink()
    result = diagnose(env.python, source, variables)
    assert result.faults == [("package-incomplete", "warning")]
    assert "nvidia-cudnn-cu12==9.1.0.70" in result.fix


def build_for_another_python(site, fallback=""):
    source = f"try:\n    from . import _core\nexcept ImportError:\n    {fallback or 'raise'}\n"
    files = [write(site / "arrays/__init__.py", source)]
    files.append(write(site / f"arrays/_core.{OTHER_PYTHON}.so"))
    return record_wheel(site, "arrays", "1.26", files)


def test_a_wheel_for_another_python(env, diagnose):
    build_for_another_python(env.site)
    result = diagnose(env.python, "import arrays")
    assert result.faults == error("package-wrong-platform")
    assert f"built for Python 3.{sys.version_info.minor - 1}" in result.title
    assert "arrays==1.26" in result.fix


def test_one_that_falls_back_on_plain_python_is_a_note(env, diagnose):
    build_for_another_python(env.site, fallback="pass")
    assert diagnose(env.python, "import arrays").faults == []


def test_a_module_built_in_place_by_another_python(env, tmp_path, diagnose):
    write(tmp_path / f"kernels.{OTHER_PYTHON}.so")
    assert diagnose(env.python, "import kernels").faults == error("package-wrong-platform")


def test_another_pythons_folder_hides_a_good_copy(env, tmp_path, diagnose):
    install(env, "arrays", "2.2", "")
    build_for_another_python(tmp_path / "sdk")
    result = diagnose(env.python, "import arrays", {"PYTHONPATH": tmp_path / "sdk"})
    assert result.faults == error("package-shadowed")
    assert result.run_after_fix().returncode == 0


def test_a_wheel_for_musl(env, diagnose):
    folder = env.site / "tokens"
    musl = compile_library(folder / "libc.musl-x86_64.so.1")
    module = compile_library(folder / "_core.abi3.so", "int answer;", musl)
    musl.unlink()
    info = env.record(
        "tokens", "0.22", [module, write(folder / "__init__.py", "from . import _core")]
    )
    write(info / "WHEEL", "Tag: cp39-abi3-musllinux_1_2_x86_64\n")
    result = diagnose(env.python, "import tokens")
    assert result.faults == error("package-wrong-platform")
    assert "musl" in result.title


def test_a_stray_copy_is_blamed_only_where_the_own_one_would_do(env, tmp_path, diagnose):
    install(env, "hub", "0.25", "download = 1\n" + OUT_OF_MEMORY)
    install(env, "diffuse", "0.25", "from hub import download", ["hub<0.26"])
    stray = write(tmp_path / "extra/hub/__init__.py", OUT_OF_MEMORY)
    record_wheel(tmp_path / "extra", "hub", "1.0", [stray])
    variables = {"PYTHONPATH": tmp_path / "extra"}
    assert diagnose(env.python, "import hub\nhub.train()", variables).faults == []
    result = diagnose(env.python, "import diffuse", variables)
    assert result.faults == error("package-shadowed")
    assert result.title == "hub 1.0 from PYTHONPATH hides this environment's own hub 0.25."
    assert result.run_after_fix().returncode == 0


def test_a_script_with_a_packages_name(env, tmp_path, diagnose):
    install(env, "kernels", "3.4", "def jit(): pass")
    write(tmp_path / "kernels.py")
    result = diagnose(env.python, "import kernels\nkernels.jit()")
    assert result.faults == error("package-shadowed")
    assert "rename" in result.fix


@pytest.mark.parametrize("file", ["datasets.py", "datasets/__init__.py"])
def test_such_a_script_that_only_lacks_a_module(env, tmp_path, diagnose, file):
    install(env, "datasets", "3.0", "")
    write(tmp_path / file, "import h5py")
    assert diagnose(env.python, "import datasets").faults == []


def test_any_package_that_only_the_active_environment_has(env, tmp_path, diagnose):
    active = Environment(tmp_path / "active")
    install(active, "models", "1.0", "")
    variables = {"VIRTUAL_ENV": active.prefix}
    assert diagnose(env.python, "import models", variables).faults == error("wrong-interpreter")
    assert diagnose(env.python, "import modles", variables).faults == []


def test_an_active_environment_without_the_programs_framework(env, tmp_path, diagnose):
    active = Environment(tmp_path / "active")
    install(active, "tqdm", "4.0", "")
    install_torch(env)
    assert diagnose(env.python, "import torch, tqdm", {"VIRTUAL_ENV": active.prefix}).faults == []


def test_condas_base_is_active_without_being_meant(env, conda_env, diagnose):
    install(conda_env, "tqdm", "4.0", "")
    variables = {"CONDA_PREFIX": conda_env.prefix}
    assert diagnose(env.python, "import tqdm", variables).faults == error("wrong-interpreter")
    (conda_env.prefix / "condabin").mkdir()
    assert diagnose(env.python, "import tqdm", variables).faults == []


def install_on_numpy(env, interface, ending, message="module compiled against API version"):
    source = f"""void PyCapsule_GetPointer(void); void (*use)(void) = PyCapsule_GetPointer;
        const char *names[] = {{"{message}", "{interface}._multiarray_umath"}};"""
    library = compile_library(env.site / "search/_search.abi3.so", source)
    start = f"import ctypes, numpy\nctypes.CDLL({str(library)!r})\n{ending}"
    env.record("search", "1.8", [library, write(env.site / "search/__init__.py", start)], ["numpy"])
    install(env, "numpy", "2.2.6", "")


def test_a_binary_for_numpy_1(env, diagnose):
    install_on_numpy(env, "numpy.core", "raise ImportError('the index cannot be set up')")
    result = diagnose(env.python, "import search")
    assert result.faults == error("extension-numpy-mismatch")
    assert result.title == "search 1.8 was built for NumPy 1, and you have numpy 2.2.6."
    assert "numpy<2" in result.fix


@pytest.mark.parametrize(
    ("interface", "ending"),
    [("numpy._core", "raise ImportError('no index')"), ("numpy.core", OUT_OF_MEMORY)],
)
def test_numpy_is_not_blamed_for_another_error(env, diagnose, interface, ending):
    install_on_numpy(env, interface, ending)
    result = diagnose(env.python, "import search\nsearch.train()")
    assert "extension-numpy-mismatch" not in [id for id, _ in result.faults]


@pytest.mark.parametrize(
    ("names", "id"),
    [
        (["libg_pytorch_2.1.0.so", "libg_pytorch_2.2.1.so"], "extension-torch-mismatch"),
        (["libg_cuda118.so", "libg_cuda121.so"], "extension-flavor-mismatch"),
        (["libg_pytorch_2.2.1.so", "libg_pytorch_2.5.1.so"], "package-failed"),
        (["libg_cuda118.so", "libg_cuda124.so"], "package-failed"),
    ],
)
def test_a_library_for_each_release_but_this_one(env, diagnose, names, id):
    install_torch(env)
    start = "import torch\nraise RuntimeError('cannot set up')"
    install(env, "graphs", "2.1", {"__init__.py": start} | dict.fromkeys(names, ""))
    assert diagnose(env.python, "import graphs").faults == error(id)


@pytest.mark.parametrize("has_cuda", [False, True])
def test_any_package_that_was_built_without_cuda(env, diagnose, has_cuda):
    folder = env.site / "boost"
    runtime = [compile_library(folder / "libcudart.so.12")] * has_cuda
    library = compile_library(folder / "lib_boost.so", "int a;", *runtime, "-Wl,-rpath,$ORIGIN")
    start = f"import ctypes\nctypes.CDLL({str(library)!r})\n"
    start += "def train():\n    raise RuntimeError('CUDA was not enabled in this build')"
    env.record("boost", "4.6", [library, write(folder / "__init__.py", start)])
    result = diagnose(env.python, "import boost\nboost.train()")
    assert result.faults == ([] if has_cuda else error("package-without-cuda"))


@pytest.mark.parametrize(("own", "faults"), [("12.1", ["extension-flavor-mismatch"]), ("12.4", [])])
def test_torchaudio_demands_torchs_cuda_minor(env, diagnose, own, faults):
    install_torch(env, cuda=own)
    install_extension(env, "torchaudio", "2.5.1+cu124", ["torch==2.5.1"])
    assert [id for id, _ in diagnose(env.python, "import torchaudio").faults] == faults


def test_an_extension_that_says_which_cuda_it_wants(env, diagnose):
    install_torch(env, cuda="12.1")
    folder = install_extension(env, "fastops", "1.0")
    message = (
        "PyTorch has CUDA version 12.1 whereas FastOps has CUDA version 12.4. Install another."
    )
    with open(folder / "__init__.py", "a") as start:
        start.write(f"raise RuntimeError({message!r})")
    result = diagnose(env.python, "import fastops")
    assert result.faults == error("extension-flavor-mismatch")
    assert "built for CUDA 12.4" in result.title


def test_extensions_that_one_torch_left_behind_are_one_finding(env, diagnose):
    install_torch(env, "2.8.0", "12.8")
    for name, version in [("torchvision", "0.19.1"), ("torchaudio", "2.4.1")]:
        install_extension(env, name, version, ["torch==2.4.1"], symbols=[NEW_SYMBOL])
    result = diagnose(env.python, "import torchvision, torchaudio\ntorchvision.nms()")
    assert result.faults == error("extension-torch-mismatch")
    assert result.title == (
        "torchvision 0.19.1 and torchaudio 2.4.1 need torch 2.4.1, and you have 2.8.0."
    )
    assert "torchvision==0.23.0" in result.fix
    assert "torchaudio==2.8.0" in result.fix


def test_doctor_sees_what_no_run_touched(env):
    install(env, "idle", "1.0", "", ["algebra<1"])
    build_for_another_python(env.site)
    findings = cudatrace_json("doctor", env.python)["findings"]
    assert {("package-wrong-platform", "warning"), ("requirement-unmet", "note")} <= {
        (finding["id"], finding["severity"]) for finding in findings
    }


def test_pid_names_an_extension_whose_failure_was_caught(env):
    install_torch(env)
    install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL], requires=["torch==2.6.0"])
    install_extension(env, "torchaudio", "2.5.1", ["torch==2.5.1"])
    command = [env.python, "-c", "import sys, torchvision; print(flush=True); sys.stdin.read()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(ISOLATED), **pipes) as kernel:
        kernel.stdout.readline()
        findings = cudatrace_json("pid", kernel.pid)["findings"]
    assert [f["title"] for f in findings if f["severity"] != "note"] == [
        "torchvision 0.21.0 needs torch 2.6.0, and you have 2.5.1."
    ]


@pytest.mark.parametrize(("floor", "moved"), [("3.8", "kernels>3.4"), ("3.10", "quantize>0.45")])
def test_the_older_of_two_is_upgraded(env, diagnose, floor, moved):
    install(env, "kernels", "3.4", "")
    install(env, "quantize", "0.45", "import kernels.ops")
    for info, lowest in [("kernels-3.4", floor), ("quantize-0.45", "3.9")]:
        with open(env.site / f"{info}.dist-info/METADATA", "a") as metadata:
            metadata.write(f"Requires-Python: >={lowest}\n")
    assert moved in diagnose(env.python, "import quantize").fix_words[0]


@pytest.mark.parametrize(("plugin", "faults"), [("0.4.35", ["requirement-unmet"]), ("0.4.38", [])])
def test_a_cuda_plugin_of_another_release(env, diagnose, plugin, faults):
    requires = ["arrays-cuda12==0.4.38; extra == 'cuda'", "plots>=9; extra == 'plots'"]
    install(env, "arrays", "0.4.38", "", requires)
    install(env, "arrays-cuda12", plugin, "", module="arrays_cuda")
    install(env, "plots", "1.0", "")
    assert [id for id, _ in diagnose(env.python, "import arrays").faults] == faults


def test_a_compiled_dependent_fails_on_a_mixture_of_two_releases(env, diagnose):
    for version in ("2.2", "1.26"):
        install(env, "arrays", version, {"__init__.py": "", "_core.abi3.so": version})
    sources = {"__init__.py": "import arrays", "_c.abi3.so": "", "special.py": "raise ValueError"}
    install(env, "science", "1.15", sources, ["arrays"])
    assert diagnose(env.python, "import science").faults == []
    assert diagnose(env.python, "import science.special").faults == error("package-conflict")


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        (
            "FastOps==2.2.0 is used but incompatible. Install fast>=2.0rc4, <2.2.0.",
            ">=2.0rc4,<2.2.0",
        ),
        ("Requires Fast-Operators version >= 2.7.1,<=2.8.0 but got 2.2.0.", ">=2.7.1,<=2.8.0"),
        ("This checkpoint requires fast 12.2.0", None),
        ("fast 2.2.0 found no boxes", None),
    ],
)
def test_a_package_that_refuses_another_and_declares_nothing(env, diagnose, message, wanted):
    install(env, "fast-ops", "2.2.0", "", module="fast")
    install(env, "detect", "3.3", f"def load():\n    raise ValueError({message!r})")
    result = diagnose(env.python, "import detect\ndetect.load()")
    assert result.faults == (error("package-incompatible") if wanted else [])
    assert not wanted or f"fast-ops{wanted}" in result.fix


def test_a_spare_module_in_a_wheel_for_every_python_is_no_fault(env, diagnose):
    info = build_for_another_python(env.site, fallback="pass")
    write(info / "WHEEL", "Tag: cp39-abi3-manylinux_2_28_x86_64\n")
    assert diagnose(env.python, "import arrays").findings == []


@pytest.mark.parametrize(("interface", "is_old"), [("numpy.core", True), ("numpy._core", False)])
def test_doctor_sees_a_binary_for_numpy_1_without_loading_it(env, interface, is_old):
    install_on_numpy(env, interface, "")
    findings = cudatrace_json("doctor", "--static", env.python)["findings"]
    assert ("extension-numpy-mismatch" in [finding["id"] for finding in findings]) == is_old


def test_a_binding_that_may_never_use_numpy_is_not_held_to_it(env):
    install_on_numpy(env, "numpy.core", "", message="_ARRAY_API")
    assert cudatrace_json("doctor", "--static", env.python)["findings"] == []
