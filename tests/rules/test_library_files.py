"""Files that are not what they should be, and failures that fit no other rule."""

import pytest

from support.cuda_libraries import install, library, loading, probing, runpath
from support.environments import record_wheel, write
from support.harness import compile_c, compile_library
from support.stamp import make_foreign

CURAND = "libcurand.so.92"


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda content: b"", "is empty"),
        (lambda content: content[:4096], "is cut short"),
        (lambda content: b"version https://git-lfs.github.com/spec/v1\n" * 3, "is not a library"),
    ],
)
def test_a_damaged_dependency(env, diagnose, tmp_path, damage, words, flags):
    curand = install(env, "nvidia-curand-cu12", "92.3", CURAND)
    user = library(tmp_path / "libuser.so", links=[curand], flags=[runpath(curand)])
    curand.write_bytes(damage(curand.read_bytes()))
    found = diagnose(env.python, loading(user), flags=flags)
    assert found.faults == [("library-damaged", "error")]
    assert found.title == f"In pip's nvidia-curand-cu12 92.3, {CURAND} {words}."
    assert {"--no-cache-dir", "nvidia-curand-cu12==92.3"} <= set(found.fix_words[0])


def test_the_only_copy_is_for_another_machine(env, diagnose, tmp_path):
    foreign = make_foreign(library(tmp_path / "lib" / CURAND))
    found = diagnose(env.python, loading(CURAND), {"LD_LIBRARY_PATH": foreign.parent})
    assert found.faults == [("library-damaged", "error")] and "s390x" in found.text


def test_a_damaged_stray_hides_the_good_copy(env, diagnose, tmp_path):
    curand, stray = (
        install(env, "nvidia-curand-cu12", "92.3", CURAND),
        write(tmp_path / "s" / CURAND),
    )
    user = library(tmp_path / "libuser.so", links=[curand], flags=[runpath(curand)])
    found = diagnose(env.python, loading(user), {"LD_LIBRARY_PATH": stray.parent})
    assert found.faults == [("library-damaged", "error")]
    assert found.run_after_fix().returncode == 0


def test_a_probed_linker_script_and_an_unused_wreck_are_harmless(env, diagnose, tmp_path):
    install(env, "nvidia-curand-cu12", "92.3", CURAND).write_bytes(b"")
    script = write(tmp_path / "libmath.so", "/* GNU ld script */\nGROUP ( libmath.so.6 )\n" * 3)
    assert diagnose(env.python, probing(script)).findings == []


def test_a_link_across_majors_that_runs(env, diagnose, tmp_path):
    install(env, "nvidia-cuda-nvrtc-cu12", "92.4", "libnvrtc.so.92")
    link = library(tmp_path / "cuda" / "libnvrtc.so.93").with_name("libnvrtc.so.92")
    link.symlink_to("libnvrtc.so.93")
    found = diagnose(env.python, loading(link.name), {"LD_LIBRARY_PATH": link.parent})
    assert found.faults == [("library-wrong-soname", "warning")]
    assert found.title == "libnvrtc.so.92 is really libnvrtc.so.93."
    assert found.run_after_fix().returncode == 0 and not link.is_symlink()


@pytest.mark.parametrize("is_packaged", [False, True])
def test_a_link_across_majors_outside_cuda(conda_env, diagnose, is_packaged):
    there = library(conda_env.prefix / "lib" / "libsolver.so.2")
    link = there.with_name("libsolver.so.1")
    link.symlink_to(there.name)
    if is_packaged:
        conda_env.record("solver", "2.0", [there, link])
    found = diagnose(conda_env.python, loading(link.name), {"LD_LIBRARY_PATH": link.parent})
    assert found.faults == ([] if is_packaged else [("library-wrong-soname", "warning")])


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
def test_a_link_across_majors_that_fails(tmp_path, diagnose_command, flags):
    def versioned(folder, soname):
        return library(tmp_path / folder / soname, has=["f"], flags=["-Wl,--default-symver"])

    wanted, there = versioned("build", "libthing.so.1"), versioned("lib", "libthing.so.2")
    there.with_name(wanted.name).symlink_to(there)
    app = compile_c(
        tmp_path / "app", "void f(void); int main(void) { f(); }", wanted, runpath(there)
    )
    assert diagnose_command([app], flags=flags).faults == [("library-wrong-soname", "error")]


@pytest.mark.parametrize(
    ("name", "soname"),
    [
        ("libnvrtc.so", "libnvrtc.so.92"),
        ("libcudart.so.92", "libcudart.so.92.0"),
        ("libffi.so.97", "libffi.so.98"),
    ],
)
def test_ordinary_links_are_healthy(env, diagnose, tmp_path, name, soname):
    library(tmp_path / "lib" / soname).with_name(name).symlink_to(soname)
    assert diagnose(env.python, loading(name), {"LD_LIBRARY_PATH": tmp_path / "lib"}).findings == []


def test_two_wheels_share_a_file(env, diagnose):
    nccl = install(env, "nvidia-nccl-cu13", "92.28", "libnccl.so.92", has=["ncclOld", "ncclNew"])
    user = library(env.site / "libuser.so", needs=["ncclNew"], links=[nccl], flags=[runpath(nccl)])
    env.record("user", "1.0", [user], ["nvidia-nccl-cu13==92.28"])
    install(env, "nvidia-nccl-cu12", "92.21", nccl.name, has=["ncclOld"])
    found = diagnose(env.python, loading(user))
    assert found.faults == [("library-overwritten", "error")]
    assert [(part.split()[3], part.split()[-1]) for part in found.fix.split(" && ")][1:] == [
        ("uninstall", "nvidia-nccl-cu12"),
        ("install", "nvidia-nccl-cu13==92.28"),
    ]


@pytest.mark.parametrize("ending", ["", "raise ValueError('bad shape on the GPU')"])
def test_a_file_that_was_copied_over_and_still_works(env, diagnose, ending):
    curand = install(env, "nvidia-curand-cu12", "92.3", CURAND)
    compile_library(curand, "char table[9000] = {1};")
    found = diagnose(env.python, loading(curand) + ending)
    assert found.faults == [("library-overwritten", "warning")]


def test_two_claims_on_the_same_bytes_are_harmless(env, diagnose):
    curand = install(env, "nvidia-curand-cu12", "92.3", CURAND)
    record_wheel(env.site, "nvidia-curand", "92.3", [curand])
    assert diagnose(env.python, loading(curand)).findings == []


@pytest.mark.parametrize("dependency", ["libcudart.so.92", "libmkl_core.so.92"])
def test_a_symbol_from_nowhere(env, diagnose, tmp_path, dependency):
    other = library(tmp_path / dependency, has=["unrelated"])
    contents = {"needs": ["iJIT_NotifyEvent"], "links": [other], "flags": [runpath(other)]}
    plugin = library(tmp_path / "plugin.so", **contents)
    found = diagnose(env.python, loading(plugin))
    assert found.faults == [("load-failed", "error")] and "plugin.so" in found.title
    assert ("mkl<2024.1" in found.fix) == ("mkl" in dependency)
    assert diagnose(env.python, probing(plugin)).findings == []


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
@pytest.mark.parametrize(
    "before",
    [
        "os.chdir('sub')",
        "os.rename('sub/plugin.so', 'plugin.so'); atexit.register(os.remove, 'plugin.so')",
    ],
)
def test_a_file_that_the_model_cannot_see_is_not_called_missing(
    env, diagnose, tmp_path, before, flags
):
    library(tmp_path / "sub" / "plugin.so", needs=["absent"])
    found = diagnose(
        env.python, f"import atexit, os\n{before}\n" + loading("./plugin.so"), flags=flags
    )
    assert found.faults == [("load-failed", "error")] and "undefined symbol: absent" in found.text


def test_the_gpu_build_is_kept_over_its_cpu_twin(env, diagnose):
    shared = env.site / "onnxruntime" / "libonnxruntime.so"
    env.record("onnxruntime-gpu", "1.22.0", [library(shared, has=["cpu", "gpu"])])
    env.record("onnxruntime", "1.22.0", [library(shared, has=["cpu"])])
    found = diagnose(env.python, loading(shared), gpu="sm_90")
    assert found.faults == [("library-overwritten", "error")]
    trial, removal, again = (part.split()[-1] for part in found.fix.split(" && "))
    assert (removal, trial, again) == ("onnxruntime", *["onnxruntime-gpu==1.22.0"] * 2)


def test_an_error_that_only_the_loader_knows(env, diagnose, tmp_path):
    plugin = library(tmp_path / "libplugin.so", flags=["-Wl,-z,nodlopen"])
    found = diagnose(env.python, loading(plugin))
    assert found.faults == [("load-failed", "error")]
    assert "cannot be dlopen()ed" in found.text
