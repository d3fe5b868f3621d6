"""library-missing and library-off-path, and the failed loads that do not matter."""

import pytest

from support.cuda_libraries import install, library, loading, probing, runpath
from support.harness import compile_c
from support.standins import build_extension_library, install_torch

CUBLAS, CUDNN = "libcublas.so.92", "libcudnn.so.99"


@pytest.fixture
def engine(env, tmp_path):
    """Installs a package whose library needs `sonames`, and cannot tell where they are."""

    def engine(*sonames, requires=(), flags=()):
        links = [library(tmp_path / "build" / soname) for soname in sonames]
        path = library(env.site / "engine" / "libengine.so", links=links, flags=flags)
        env.record("engine", "1.0", [path], requires)
        return path

    return engine


def test_wheels_off_the_path(env, engine, diagnose):
    cublas = install(env, "nvidia-cublas-cu12", "92.1", CUBLAS)
    cudnn = install(env, "nvidia-cudnn-cu12", "99.1", CUDNN)
    found = diagnose(env.python, loading(engine(CUBLAS, CUDNN)))
    assert found.faults == [("library-off-path", "error")]
    assert f"{cublas.parent}:{cudnn.parent}" in found.fix
    assert found.run_after_fix().returncode == 0


def test_the_fix_also_finds_what_the_found_library_needs(env, engine, diagnose):
    cublas = install(env, "nvidia-cublas-cu12", "92.1", CUBLAS)
    install(env, "nvidia-cudnn-cu12", "99.1", CUDNN, links=[cublas])
    assert diagnose(env.python, loading(engine(CUDNN))).run_after_fix().returncode == 0


@pytest.mark.parametrize(("gpu", "severity"), [("sm_90", "error"), (None, "warning")])
def test_a_silent_fallback_is_one_finding(env, diagnose, gpu, severity):
    install(env, "nvidia-cublas-cu12", "92.1", CUBLAS)
    install(env, "nvidia-cudnn-cu12", "99.1", CUDNN)
    found = diagnose(env.python, probing(CUBLAS, CUDNN), gpu=gpu)
    assert found.faults == [("library-off-path", severity)]
    assert "cublas/lib" in found.fix and "cudnn/lib" in found.fix
    assert not any(load["harmless"] for load in found.json["failed_loads"])


def test_an_extension_that_is_loaded_before_torch(env, diagnose):
    install_torch(env, cuda=None)
    extension = env.site / "my_op" / "_C.so"
    build_extension_library(extension, cuda=None)
    found = diagnose(env.python, loading(extension))
    assert found.faults == [("library-off-path", "error")] and "Import torch" in found.fix
    assert diagnose(env.python, "import torch\n" + loading(extension)).faults == []


def test_a_retry_after_preloading_is_healthy(env, engine, diagnose):
    cublas, user = install(env, "nvidia-cublas-cu12", "92.1", CUBLAS), engine(CUBLAS)
    found = diagnose(env.python, probing(user) + loading(cublas, user), gpu="sm_90")
    assert found.findings == []
    assert [load["harmless"] for load in found.json["failed_loads"]][:1] == [True]


def test_a_declared_dependency_that_is_not_installed(env, engine, diagnose):
    requires = ['nvidia-cublas-cu12 (==92.1) ; platform_system == "Linux"']
    found = diagnose(env.python, loading(engine(CUBLAS, requires=requires)))
    assert found.faults == [("library-missing", "error")]
    assert found.fix_words == [
        [str(env.python), "-m", "pip", "install", "nvidia-cublas-cu12==92.1"]
    ]


def test_a_file_that_went_with_another_package(env, engine, diagnose):
    install(env, "nvidia-cublas-cu12", "92.1", CUBLAS).unlink()
    found = diagnose(env.python, loading(engine(CUBLAS, requires=["nvidia-cublas-cu12"])))
    assert found.faults == [("library-missing", "error")]
    assert "--force-reinstall" in found.fix


def test_only_another_major_is_installed(env, engine, diagnose):
    install(env, "nvidia-cudnn-cu12", "99.1", CUDNN)
    found = diagnose(env.python, loading(engine("libcudnn.so.98")))
    assert found.faults == [("library-missing", "error")]
    assert "libcudnn.so.98" in found.title and CUDNN in found.fix


def test_one_missing_library_outweighs_those_off_the_path(env, engine, diagnose):
    install(env, "nvidia-cublas-cu12", "92.1", CUBLAS)
    found = diagnose(env.python, loading(engine(CUBLAS, CUDNN)))
    assert found.faults == [("library-missing", "error")] and CUDNN in found.title


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
def test_a_program_that_cannot_start(tmp_path, diagnose_command, flags):
    runtime = library(tmp_path / "build" / "libcudart.so.92")
    app = compile_c(tmp_path / "app", "int main(void) {}", runtime)
    found = diagnose_command([app], flags=flags)
    assert found.faults == [("library-missing", "error")]
    assert [load["name"] for load in found.json["failed_loads"]] == [runtime.name]


def test_a_broken_link_is_named(tmp_path, diagnose_command):
    runtime = library(tmp_path / "lib" / "libcudart.so.92")
    app = compile_c(tmp_path / "app", "int main(void) {}", runtime, runpath(runtime))
    runtime.unlink()
    runtime.symlink_to("removed")
    assert f"{runtime} is a broken link" in diagnose_command([app]).text


def test_a_child_that_cannot_start_in_a_run_that_succeeds(tmp_path, diagnose_command):
    app = compile_c(tmp_path / "app", "int main(void) {}", library(tmp_path / "b" / "libgone.so"))
    found = diagnose_command(["sh", "-c", f"{app}; true"])
    assert found.faults == [("library-missing", "warning")]


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
@pytest.mark.parametrize("status", [0, 1])
def test_native_code_that_gives_up_after_a_failed_dlopen(tmp_path, diagnose_command, status, flags):
    source = f"""#include <dlfcn.h>
        int main(void) {{ dlopen("libplugin.so.3", RTLD_NOW); return dlerror() ? {status} : 9; }}"""
    found = diagnose_command([compile_c(tmp_path / "app", source, "-ldl")], flags=flags)
    assert found.faults == [("library-missing", "error")] * status


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "raise SystemExit(3)",
        "raise ValueError('NCCL error in a CUDA op')",
        "ctypes.string_at(0)",
    ],
)
def test_optional_probes_are_harmless_however_the_run_ends(env, diagnose, ending):
    names = ["libfastloader.so.1", "libnvinfer.so.99", "libarcher.so", "libnccl-net.so"]
    found = diagnose(env.python, probing(*names) + ending, gpu="sm_90")
    assert found.faults == []
    assert [load["harmless"] for load in found.json["failed_loads"]] == [True] * len(names)


def test_an_optional_library_matters_when_the_program_insists(env, diagnose):
    assert diagnose(env.python, loading("libnvinfer.so.99")).faults == [
        ("library-missing", "error")
    ]


@pytest.mark.parametrize("loaded_before", [False, True])
def test_long_names_before_the_short_one(env, diagnose, loaded_before):
    cudnn = install(env, "nvidia-cudnn-cu12", "99.1", CUDNN)
    source = loading(cudnn) * loaded_before + probing(f"{CUDNN}.1.0", f"{CUDNN}.1", CUDNN)
    assert diagnose(env.python, source, {"LD_LIBRARY_PATH": cudnn.parent}, "sm_90").findings == []


def test_a_survey_of_majors_on_a_machine_without_a_gpu(env, diagnose):
    assert diagnose(env.python, probing("libcudart.so.91", "libcudart.so.92")).faults == []


def test_no_cuda_at_all_is_a_note_unless_there_is_a_gpu(env, diagnose):
    found = diagnose(env.python, probing(CUBLAS))
    assert (found.faults, found.notes) == ([], ["library-missing"])
    assert diagnose(env.python, probing(CUBLAS), gpu="sm_90").faults == [
        ("library-missing", "error")
    ]


def test_a_framework_whose_import_error_was_caught(env, diagnose, tmp_path):
    mkl = library(tmp_path / "build" / "libmkl_core.so.92")
    core = library(env.site / "torch" / "lib" / "libtorch_global_deps.so", links=[mkl])
    assert diagnose(env.python, probing(core)).faults == [("library-missing", "warning")]


def test_a_codec_that_failed_is_not_blamed_for_another_error(env, diagnose, tmp_path):
    core = library(env.site / "vision" / "_C.so")
    codec = library(core.with_name("image.so"), links=[library(tmp_path / "b" / "libavif.so.96")])
    start = loading(core) + probing(codec)
    other = "raise RuntimeError('Could not load the vision model')"
    its_own = "raise AttributeError(\"'_OpNamespace' 'image' object has no attribute 'decode'\")"
    assert diagnose(env.python, start + other).faults == []
    assert diagnose(env.python, start + "raise SystemExit('no data')").faults == []
    assert diagnose(env.python, start + its_own).faults == [("library-missing", "error")]


@pytest.mark.parametrize(
    ("ending", "severity"),
    [
        ("assert False", "error"),
        ("raise RuntimeError('no GPU backend is available')", "error"),
        ("raise SystemExit(1)", "error"),
        ("raise ValueError('the batch is empty')", "warning"),
    ],
)
def test_a_program_that_rejects_the_fallback(env, engine, diagnose, ending, severity):
    install(env, "nvidia-cublas-cu12", "92.1", CUBLAS)
    core = library(env.site / "engine" / "libcore.so")
    found = diagnose(env.python, loading(core) + probing(engine(CUBLAS)) + ending)
    assert found.faults == [("library-off-path", severity)]


@pytest.mark.parametrize("soname", ["libnccl.so.92", "libcodec.so.3"])
def test_python_gives_up_on_a_library_that_its_environment_has(env, diagnose, soname):
    env.record("codec", "1.0", [library(env.site / "codec" / "libs" / soname)])
    found = diagnose(env.python, probing(soname) + "raise SystemExit(2)")
    assert found.faults == [("library-off-path", "error")]
    assert diagnose(env.python, probing(soname)).faults == []


def test_a_handled_probe_is_not_blamed_for_what_follows(env, tmp_path, diagnose, diagnose_command):
    source = """#include <dlfcn.h>
        #include <stdlib.h>
        int main(int count, char **arguments) {
            if (!dlopen("libplugin.so.3", RTLD_NOW)) dlerror();
            if (count > 1) abort();
        }"""
    app = compile_c(tmp_path / "app", source, "-ldl")
    assert diagnose_command([app, "crash"]).faults == []
    assert diagnose_command(["sh", "-c", f"{app}; env false"]).faults == []
    parent = f"import os\nos.system('{app}')\nimport ctypes\nraise SystemExit('no data')"
    assert diagnose(env.python, parent).faults == []
    broken = library(tmp_path / "libbroken.so", needs=["absent"])
    assert diagnose(env.python, probing(broken) + "ctypes.string_at(0)").faults == []
