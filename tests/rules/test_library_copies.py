"""The wrong copy, or too old a copy: shadowed, too old, mixed, and the system's runtimes."""

import pytest

from support.cuda_libraries import RUNPATH_HERE, install, library, loading, probing, runpath
from support.environments import Environment, write
from support.harness import compile_c

JITLINK, OLD, NEW = "libnvJitLink.so.92", "__nvJitLinkCreate_92_1", "__nvJitLinkCreate_92_4"


@pytest.fixture
def other_env(tmp_path):
    return Environment(tmp_path / "other")


def install_jitlink(environment, minor):
    has = [OLD, NEW] if minor >= 4 else [OLD]
    return install(environment, "nvidia-nvjitlink-cu12", f"92.{minor}.5", JITLINK, has=has)


def install_cusparse(environment, jitlink, needs=NEW, requires=()):
    contents = {"needs": [needs], "links": [jitlink], "flags": [runpath(jitlink)]}
    soname = "libcusparse.so.92"
    return install(environment, "nvidia-cusparse-cu12", "92.3", soname, requires, **contents)


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
@pytest.mark.parametrize("variable", ["LD_LIBRARY_PATH", "LD_PRELOAD"])
def test_a_variable_brings_an_old_copy(env, other_env, diagnose, tmp_path, variable, flags):
    cusparse, old = install_cusparse(env, install_jitlink(env, 4)), install_jitlink(other_env, 1)
    entry = old if variable == "LD_PRELOAD" else old.parent
    script = write(tmp_path / "home" / ".bashrc", f"export {variable}={entry}\n")
    found = diagnose(env.python, loading(cusparse), {variable: entry}, flags=flags)
    assert found.faults == [("library-shadowed", "error")]
    assert found.fix == f"unset {variable}"
    assert f"Line 1 of {script}" in found.text and NEW in found.text and OLD in found.text
    assert found.run_after_fix().returncode == 0


def test_an_old_copy_was_loaded_earlier(env, other_env, diagnose):
    cusparse, old = install_cusparse(env, install_jitlink(env, 4)), install_jitlink(other_env, 1)
    first = library(other_env.site / "libfirst.so", links=[old], flags=[runpath(old)])
    found = diagnose(env.python, loading(first, cusparse))
    assert found.faults == [("library-shadowed", "error")]
    assert "libfirst.so had already loaded it" in found.text
    assert found.run_after_fix().returncode == 0


@pytest.mark.parametrize(
    ("minor", "faults"), [(1, [("library-shadowed", "warning")]), (4, []), (9, [])]
)
def test_a_stranger_that_works_is_a_fault_only_if_older(env, other_env, diagnose, minor, faults):
    cusparse = install_cusparse(env, install_jitlink(env, 4), needs=OLD)
    stranger = install_jitlink(other_env, minor)
    found = diagnose(env.python, loading(cusparse), {"LD_LIBRARY_PATH": stranger.parent})
    assert found.faults == faults


def test_a_plain_name_reaches_another_major(env, diagnose, tmp_path):
    install(env, "nvidia-cuda-nvrtc-cu11", "11.8.89", "libnvrtc.so.11.2")
    foreign = library(tmp_path / "cuda" / "libnvrtc.so.13")
    foreign.with_name("libnvrtc.so").symlink_to(foreign)
    source = '#include <dlfcn.h>\nint go(void) { return !dlopen("libnvrtc.so", RTLD_NOW); }'
    user = compile_c(
        env.site / "libcublasLt.so.11", source, "-shared", "-Wl,-soname,libcublasLt.so.11"
    )
    program = f"import ctypes\nctypes.CDLL('{user}').go()"
    found = diagnose(env.python, program, {"LD_LIBRARY_PATH": foreign.parent})
    assert found.faults == [("library-shadowed", "warning")]


def test_a_build_for_another_cuda_under_the_same_soname(env, other_env, diagnose):
    own = install(env, "nvidia-nccl-cu12", "92.21", "libnccl.so.92")
    stranger = install(other_env, "nvidia-nccl-cu13", "92.28", own.name)
    user = library(env.site / "libuser.so", links=[own], flags=[runpath(own)])
    found = diagnose(env.python, loading(user), {"LD_LIBRARY_PATH": stranger.parent})
    assert found.faults == [("library-shadowed", "warning")]


def test_a_program_may_bring_an_older_copy_of_its_own(env, other_env, diagnose):
    install_jitlink(env, 4)
    cusparse = install_cusparse(other_env, install_jitlink(other_env, 1), needs=OLD)
    assert diagnose(env.python, loading(cusparse)).findings == []


@pytest.mark.parametrize(
    ("requires", "request_"),
    [([], "nvidia-nvjitlink-cu12>=92.4,<93"), (["nvidia-nvjitlink-cu12==92.4.5"], None)],
)
def test_the_only_copy_is_too_old(env, other_env, diagnose, requires, request_):
    new = install_jitlink(other_env, 4)
    contents = {"needs": [NEW], "links": [new], "flags": [runpath(install_jitlink(env, 1))]}
    user = install(env, "nvidia-cusparse-cu12", "92.3", "libcusparse.so.92", requires, **contents)
    found = diagnose(env.python, loading(user))
    assert found.faults == [("library-too-old", "error")]
    assert "92.1.5" in found.title and "92.4" in found.title
    assert found.fix_words[0][-1] == (request_ or requires[0])


@pytest.mark.parametrize(("minor", "faults"), [(1, [("library-too-old", "warning")]), (9, [])])
def test_only_a_version_below_the_declared_one_is_too_old(env, diagnose, minor, faults):
    requires = ["nvidia-nvjitlink-cu12==92.4.5"]
    cusparse = install_cusparse(env, install_jitlink(env, minor), OLD, requires)
    assert diagnose(env.python, loading(cusparse)).faults == faults


def install_cublas(environment, version):
    folder = environment.site / "nvidia" / "cublas" / "lib"
    inner = library(folder / "libcublasLt.so.92")
    front = library(folder / "libcublas.so.92", links=[inner], flags=[RUNPATH_HERE])
    environment.record("nvidia-cublas-cu12", version, [folder])
    return front


@pytest.mark.parametrize("version", ["92.1.3", "92.6.4"])
def test_parts_of_two_releases(env, other_env, diagnose, version):
    front, other = install_cublas(env, "92.4.5"), install_cublas(other_env, version)
    found = diagnose(env.python, loading(front), {"LD_LIBRARY_PATH": other.parent})
    assert found.faults == [("library-mixed-versions", "warning")]
    assert "92.4.5" in found.title and version in found.title
    assert found.fix == "unset LD_LIBRARY_PATH"


def test_parts_of_one_release_from_two_places(env, other_env, diagnose):
    front, other = install_cublas(env, "92.4.5"), install_cublas(other_env, "92.4.5")
    assert diagnose(env.python, loading(front), {"LD_LIBRARY_PATH": other.parent}).findings == []


def test_an_optional_part_that_only_another_release_has(env, other_env, diagnose):
    front = install(env, "nvidia-cudnn-cu12", "99.20.0", "libcudnn.so.99")
    extra = install(other_env, "nvidia-cudnn-cu12", "99.23.0", "libcudnn_engines_new.so.99")
    source = loading(front) + probing(extra.name)
    assert diagnose(env.python, source).findings == []
    found = diagnose(env.python, source, {"LD_LIBRARY_PATH": extra.parent})
    assert found.faults == [("library-mixed-versions", "warning")]


def cxx_runtime(path, *versions):
    script = "".join(f"{version} {{ {version.replace('.', '_')}_f; }};" for version in versions)
    flag = f"-Wl,--version-script={write(path.with_suffix('.map'), script)}"
    return library(
        path, has=[f"{version.replace('.', '_')}_f" for version in versions], flags=[flag]
    )


@pytest.fixture
def new_runtime(tmp_path):
    return cxx_runtime(tmp_path / "new" / "libstdc++.so.6", "GLIBCXX_3.4.30", "GLIBCXX_3.4.99")


@pytest.mark.parametrize("old_first", [True, False])
def test_who_loads_libstdcxx_first_decides(env, diagnose, tmp_path, new_runtime, old_first):
    old = cxx_runtime(tmp_path / "old" / new_runtime.name, "GLIBCXX_3.4.30")
    first = library(tmp_path / "libfirst.so", links=[old], flags=[runpath(old)])
    contents = {"needs": ["GLIBCXX_3_4_99_f"], "links": [new_runtime]}
    user = library(tmp_path / "libuser.so", **contents, flags=[runpath(new_runtime)])
    found = diagnose(env.python, loading(first, user) if old_first else loading(user, first))
    assert found.faults == [("system-library-too-old", "error")] * old_first
    if old_first:
        assert "loaded for libfirst.so" in found.text and "GLIBCXX_3.4.30" in found.text
        assert found.run_after_fix().returncode == 0


def test_glibc_is_never_to_be_replaced(env, diagnose, tmp_path):
    future = cxx_runtime(tmp_path / "future" / "libm.so.6", "GLIBC_2.99")
    user = library(tmp_path / "future" / "libuser.so", needs=["GLIBC_2_99_f"], links=[future])
    found = diagnose(env.python, loading(user))
    assert found.faults == [("system-library-too-old", "error")]
    assert "older glibc" in found.fix and "LD_" not in found.fix


@pytest.mark.parametrize(("second", "notes"), [("11.0", ["multiple-runtimes"]), ("12", [])])
def test_two_runtimes_are_a_note_when_their_majors_differ(env, diagnose, tmp_path, second, notes):
    own = install(env, "nvidia-cuda-runtime-cu12", "12.4.127", "libcudart.so.12")
    private = library(tmp_path / f"libcudart-9335f6a2.so.{second}")
    found = diagnose(env.python, loading(own, private))
    assert (found.faults, found.notes) == ([], notes)


def test_a_function_that_ctypes_does_not_find(env, diagnose):
    nccl = install(env, "nvidia-nccl-cu12", "92.21", "libnccl.so.92", has=["ncclOld"])
    start = f"import ctypes\nnccl = ctypes.CDLL({str(nccl)!r})\n"
    found = diagnose(env.python, start + "nccl.ncclNew()")
    assert found.faults == [("library-too-old", "error")] and "ncclNew" in found.title
    assert diagnose(env.python, start + "hasattr(nccl, 'ncclNew')\nnccl._name.new").faults == []


def test_a_child_of_python_that_dies_in_a_call(env, diagnose, tmp_path):
    new = library(tmp_path / "build" / "libnccl.so.92", has=["ncclNew"])
    old = library(tmp_path / "lib" / new.name, has=["ncclOld"])
    source = "void ncclNew(void); int main(void) { ncclNew(); }"
    app = compile_c(tmp_path / "app", source, new, runpath(old), "-Wl,-z,lazy")
    found = diagnose(env.python, f"import subprocess\nsubprocess.run(['{app}'], check=True)")
    assert found.faults == [("library-too-old", "error")]
