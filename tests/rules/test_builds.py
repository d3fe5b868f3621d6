"""Builds that fail. gcc and make are real; nvcc is a stand-in here, and real in the lab."""

import json
import shutil

import pytest

from support.environments import write
from support.harness import compile_c, run
from support.standins import install_torch

# As nvcc does: reads its options, then has the last -ccbin check its own version and the source.
NVCC = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char **words)
{
    const char *host = "gcc", *source = 0, *waiver = "", *more = getenv("NVCC_APPEND_FLAGS");
    for (int at = 1; at < count; at++) {
        const char *target = strstr(words[at], "sm_");
        if (!strcmp(words[at], "--list-gpu-arch"))
            return *LISTED ? puts(LISTED) < 0 : 1;
        if (target && !strstr(KNOWN, target))
            return 1;
        if (!strcmp(words[at], "-allow-unsupported-compiler"))
            waiver = "-D__NV_NO_HOST_COMPILER_CHECK=1";
        if (!strcmp(words[at - 1], "-ccbin"))
            host = words[at];
        if (!strcmp(words[at - 1], "-c"))
            source = words[at];
    }
    char command[4096];
    sprintf(command, "%s %s -fsyntax-only -x c -include " ROOT "/include/crt/host_config.h %s",
            more ? more + strlen("-ccbin ") : host, waiver, source);
    return system(command) != 0;
}"""

HOST_CONFIG = """
#if __GNUC__ > {0} && !defined(__NV_NO_HOST_COMPILER_CHECK)
#error -- unsupported GNU version! gcc versions later than {0} are not supported!
#endif
"""

# It says its version, and then succeeds or fails at anything.
COMPILER = """
#include <stdio.h>
#include <string.h>
int main(int count, char **words)
{{
    return strcmp(words[1], "-dumpversion") ? {status} : puts("{major}") < 0;
}}
"""

ARCHITECTURES = {"11.0": "35 70 80", "11.8": "35 70 80 90", "12.4": "70 80 90 90a", "13.0": "80 90"}
SYSTEM_PATH = "/usr/bin:/bin"


@pytest.fixture(scope="session")
def gcc_major():
    if not all(shutil.which(name, path=SYSTEM_PATH) for name in ["gcc", "g++", "make"]):
        pytest.skip("needs gcc, g++ and make in /usr/bin")
    return int(run("/usr/bin/gcc", "-dumpversion").stdout.split(".")[0])


@pytest.fixture
def toolkit(tmp_path, gcc_major):
    """Gives the variables that choose it. `kernel.cu` is sound, and `typo.cu` is not."""
    write(tmp_path / "kernel.cu", "int kernel;")
    write(tmp_path / "typo.cu", "int kernel = misspelt;")

    def make(version="12.4", newest_gcc=gcc_major):
        root, known = tmp_path / f"cuda-{version}", ARCHITECTURES[version].split()
        write(root / "version.json", json.dumps({"cuda": {"version": version}}))
        write(root / "include/crt/host_config.h", HOST_CONFIG.format(newest_gcc))
        listed = "\\n".join(f"compute_{sm}" for sm in known if sm.isdigit() and version != "11.0")
        macros = {"ROOT": root, "LISTED": listed, "KNOWN": " ".join(f"sm_{sm}" for sm in known)}
        compile_c(root / "bin/nvcc", NVCC, *(f'-D{name}="{text}"' for name, text in macros.items()))
        return {"PATH": f"{root}/bin:{SYSTEM_PATH}", "CUDA_HOME": root, "CC": None, "CXX": None}

    return make


@pytest.fixture
def make(tmp_path, diagnose_command):
    def make(recipe, *settings, **named):
        write(tmp_path / "Makefile", f"all:\n\t{recipe}\n")
        return diagnose_command([shutil.which("make", path=SYSTEM_PATH)], *settings, **named)

    return make


@pytest.fixture
def no_compiler(tmp_path, gcc_major):
    """Variables under which only `cat` and `sh` are found."""
    (tmp_path / "tools").mkdir()
    for name in ["cat", "sh"]:
        (tmp_path / "tools" / name).symlink_to(shutil.which(name))
    return {"PATH": tmp_path / "tools", "CC": None, "CXX": None}


def compiler(path, major, status=0):
    return compile_c(path, COMPILER.format(major=major, status=status))


def raising(message, function="build", kind="RuntimeError"):
    return f"def {function}():\n    raise {kind}({message!r})\n{function}()\n"


def test_a_gcc_that_nvcc_refuses(tmp_path, toolkit, make, gcc_major):
    variables = toolkit(newest_gcc=gcc_major - 1)
    older = compiler(tmp_path / f"cuda-12.4/bin/g++-{gcc_major - 1}", gcc_major - 1)
    result = make("nvcc -ccbin g++ -c kernel.cu", variables)
    assert result.faults == [("host-compiler-unsuited", "error")]
    assert result.title == f"nvcc 12.4 takes gcc {gcc_major - 1} at most, and got gcc {gcc_major}."
    assert ["export", f"CXX={older}"] in result.fix_words
    assert result.run_after_fix().returncode == 0


def test_with_the_check_waived_a_newer_gcc_is_only_a_suspect(toolkit, make, gcc_major):
    variables = toolkit(newest_gcc=gcc_major - 1)
    result = make("nvcc -allow-unsupported-compiler -c typo.cu", variables)
    assert result.faults == [("host-compiler-unsuited", "warning")]
    assert make("nvcc -allow-unsupported-compiler -c kernel.cu", variables).findings == []


@pytest.mark.parametrize(("bound", "newest"), [("<12.0", 11), ("<=10.0.0", 10), ("<13.3", 13)])
def test_torchs_own_check_of_gcc(env, diagnose, bound, newest):
    message = (
        "The current installed version of g++ (14.2.0) is greater than the maximum required "
        "version by CUDA 11.8. Please make sure to use an adequate version of g++ "
        f"(>=6.0.0, {bound})."
    )
    result = diagnose(env.python, raising(message))
    assert result.faults == [("host-compiler-unsuited", "error")]
    assert result.title == f"nvcc 11.8 takes gcc {newest} at most, and got gcc 14."


@pytest.mark.parametrize(("major", "faults"), [(8, [("host-compiler-unsuited", "error")]), (9, [])])
def test_a_gcc_that_is_too_old_for_torch(env, tmp_path, diagnose, major, faults):
    torch = install_torch(env, cuda=None)
    command = [
        str(compiler(tmp_path / "g++", major, status=1)),
        f"-I{torch}/include",
        "-c",
        "a.cpp",
    ]
    result = diagnose(env.python, f"import subprocess, torch\nsubprocess.check_call({command})")
    assert result.faults == faults


def test_a_mistake_in_the_source_is_nobody_elses(toolkit, make):
    result = make("nvcc -arch=sm_80 -c typo.cu", toolkit())
    assert result.findings == []
    assert "nvcc 12.4 stopped at an error in building typo.cu" in result.json["verdict"]


@pytest.mark.parametrize("command", ["nvcc -c typo.cu", "gcc -x c -c typo.cu && nvcc -c kernel.cu"])
def test_a_mistake_in_the_source_is_not_blamed_on_another_major(env, toolkit, diagnose, command):
    install_torch(env, cuda="12.4")
    source = f"import subprocess, torch\nsubprocess.check_call({command!r} , shell=True)"
    result = diagnose(env.python, source, toolkit("13.0"))
    assert "error" not in dict(result.faults).values()
    assert "toolkit-mismatch" in [finding["id"] for finding in result.findings]


@pytest.mark.parametrize(
    ("version", "flags", "title"),
    [
        ("13.0", "-gencode arch=compute_70,code=sm_70", "sm_70, which CUDA 13.0 dropped."),
        ("12.4", "-arch sm_120 --gpu-code=sm_80", "sm_120, which needs CUDA 12.8."),
        ("11.8", "--generate-code=arch=compute_90a,code=sm_90a", "sm_90a, which needs CUDA 12.0."),
        ("11.0", "-arch=sm_86", "sm_86, which needs CUDA 11.1."),
        ("12.4", "-arch=sm_21", "sm_21."),
    ],
)
def test_an_architecture_that_nvcc_does_not_know(toolkit, make, version, flags, title):
    result = make(f"nvcc {flags} -c kernel.cu", toolkit(version))
    assert result.faults == [("architecture-unsupported", "error")]
    assert result.title == f"nvcc {version} cannot compile for {title}"
    assert result.findings[0]["fix_commands"] == []


BUILDS_THE_LIST = """
import os, subprocess, torch
entries = os.environ["TORCH_CUDA_ARCH_LIST"].replace(".", "").replace("+PTX", "").split(";")
flags = [f"-arch=sm_{entry}" for entry in entries]
subprocess.check_call([os.environ["CUDA_HOME"] + "/bin/nvcc", *flags, "-c", "kernel.cu"])
"""


def test_a_dropped_architecture_leaves_the_list_unless_it_is_this_gpus(env, toolkit, diagnose):
    install_torch(env, cuda="13.0")
    variables = {**toolkit("13.0"), "TORCH_CUDA_ARCH_LIST": "7.0;8.0;9.0+PTX"}
    result = diagnose(env.python, BUILDS_THE_LIST, variables)
    assert result.fix_words == [["export", "TORCH_CUDA_ARCH_LIST=8.0;9.0+PTX"]]
    assert result.run_after_fix().returncode == 0

    result = diagnose(env.python, BUILDS_THE_LIST, variables, gpu="sm_70")
    assert result.fix == "To compile for sm_70, use a toolkit from before CUDA 13.0."


@pytest.mark.parametrize("then", ["nvcc -arch=sm_80 -c kernel.cu", "true"])
def test_a_build_that_tries_an_architecture_and_goes_on(toolkit, make, then):
    variables = toolkit("13.0")
    assert make(f"nvcc -arch=sm_70 -c kernel.cu || {then}", variables).faults == []
    assert make(f"nvcc -arch=sm_70 -c kernel.cu || {then}\n\tfalse", variables).faults == []


def test_a_failed_build_that_python_does_without(env, toolkit, diagnose):
    source = "import subprocess\nsubprocess.run(['nvcc', '-arch=sm_70', '-c', 'kernel.cu'])"
    result = diagnose(env.python, source, toolkit("13.0"))
    assert result.faults == [("architecture-unsupported", "warning")]


def test_an_architecture_that_torch_does_not_know(env, diagnose):
    install_torch(env, cuda="12.4")
    source = raising("Unknown CUDA arch (12.0) or GPU not supported", "_get_cuda_arch_flags")
    result = diagnose(env.python, f"import torch\n{source}")
    assert result.faults[0] == ("architecture-unsupported", "error") and "12.0" in result.title


@pytest.mark.parametrize(("gpu", "entries"), [(None, "8.0;9.0+PTX"), ("sm_86", "8.6")])
def test_no_gpu_in_sight_and_no_list(env, toolkit, diagnose, gpu, entries):
    install_torch(env, cuda="12.4")
    variables = {**toolkit(), "TORCH_CUDA_ARCH_LIST": None}
    for function, faults in [("pick", []), ("_get_cuda_arch_flags", ["architecture-unset"])]:
        source = "import torch\n" + raising("list index out of range", function, "IndexError")
        result = diagnose(env.python, source, variables, gpu=gpu)
        assert result.faults == [(name, "error") for name in faults]
    assert result.fix_words == [["export", f"TORCH_CUDA_ARCH_LIST={entries}"]]


@pytest.mark.parametrize(
    "recipe",
    ["g++ -x c++ -c kernel.cu", "cat kernel.cu; gcc -x c -c kernel.cu", "nvcc -c kernel.cu"],
)
def test_no_compiler_on_path(toolkit, make, no_compiler, recipe):
    variables = {**no_compiler, "PATH": f"{toolkit()['CUDA_HOME']}/bin:{no_compiler['PATH']}"}
    result = make(recipe, variables)
    assert result.faults == [("build-tool-missing", "error")]
    assert "PATH leaves out /usr/" in result.title
    assert result.run_after_fix().returncode == 0


@pytest.mark.parametrize("recipe", ["nvcc -c kernel.cu", "cat kernel.cu && nvcc -c kernel.cu"])
def test_an_nvcc_that_is_off_path(toolkit, make, no_compiler, recipe):
    result = make(recipe, {**toolkit(), **no_compiler})
    assert result.faults == [("build-tool-missing", "error")]
    assert result.title.startswith("The build needs nvcc, and PATH leaves out ")


def test_a_failure_that_needed_no_compiler(env, make, diagnose, no_compiler):
    assert make("cat absent.csv\nother:\n\tgcc -c a.c", no_compiler).findings == []
    assert make("misspelt\n# gcc is not needed", no_compiler).findings == []
    assert diagnose(env.python, "raise SystemExit(1)", no_compiler).findings == []
    assert diagnose(env.python, "open('gcc.log')", no_compiler).findings == []


@pytest.mark.parametrize(
    ("message", "tool"),
    [
        ("Failed to find C compiler. Please specify via CC environment variable.", "a C compiler"),
        ("No working C++ compiler found in torch._inductor.config.cpp.cxx", "a C++ compiler"),
        ("Command '['which', 'c++']' returned non-zero exit status 1.", "a C++ compiler"),
        ("Ninja is required to load C++ extensions", "ninja"),
    ],
)
def test_a_program_that_looks_for_a_tool(env, diagnose, no_compiler, message, tool):
    result = diagnose(env.python, raising(message), no_compiler)
    assert result.faults == [("build-tool-missing", "error")]
    assert result.title.startswith(f"The build needs {tool}, ")


def test_a_variable_that_names_a_compiler_that_is_gone(toolkit, make):
    result = make("$(CC) -x c -c kernel.cu", {**toolkit(), "CC": "gcc-4.7"})
    assert result.faults == [("build-tool-missing", "error")] and "CC names gcc-4.7" in result.title
    assert result.run_after_fix().returncode == 0


def test_python_without_its_headers(tmp_path, toolkit, make):
    write(tmp_path / "module.c", "#include <Python.h>\nint module = misspelt;")
    recipe, variables = f"gcc -I{tmp_path}/include/python3.11 -c module.c", toolkit()
    result = make(recipe, variables)
    assert result.faults == [("build-tool-missing", "error")] and "python3.11-dev" in result.fix
    write(tmp_path / "include/python3.11/Python.h")
    assert make(recipe, variables).findings == []
