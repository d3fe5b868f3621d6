"""`cudatrace pid` on processes that were not started under the tracer."""

import os
import subprocess
import venv

import pytest

from support.harness import (
    compile_c,
    compile_library,
    cudatrace,
    cudatrace_json,
    read_trace,
    record,
    report,
)

PROGRAM = """
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
int main(int count, char **words) {
    if (count > 1) mmap(0, 4096, PROT_READ, MAP_PRIVATE, open(words[1], O_RDONLY), 0);
    puts("ready"); fflush(stdout); getchar(); return 0;
}"""


@pytest.fixture
def cudart(tmp_path):
    return compile_library(tmp_path / "my libs" / "libcudart.so.12")


@pytest.fixture
def process(tmp_path, cudart):
    only_read = compile_library(tmp_path / "libonlyread.so")
    program = compile_c(tmp_path / "program", PROGRAM, cudart, f"-Wl,-rpath,{cudart.parent}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, only_read], **pipes) as running:
        running.stdout.readline()
        yield running


def libraries(result):
    return {library["path"]: library for library in result["libraries"]}


def test_it_agrees_with_a_traced_run_and_marks_reasons_as_inferred(process, cudart, trace):
    seen = cudatrace_json("pid", process.pid)
    record(trace, *process.args, input="")
    assert libraries(seen).keys() == libraries(report(trace)).keys()
    row = libraries(seen)[str(cudart)]
    assert (row["component"], row["found_by"]) == ("cudart", "runpath")
    assert not any(library["found_by_observed"] for library in seen["libraries"])
    assert seen["findings"] == []
    assert process.poll() is None


@pytest.mark.parametrize("change", ["deleted", "replaced"])
def test_a_library_that_changed_since_is_named(process, cudart, change):
    cudart.unlink()
    if change == "replaced":
        compile_library(cudart)
    seen = cudatrace_json("pid", process.pid)
    assert str(cudart) in libraries(seen)
    [finding] = seen["findings"]
    assert (finding["id"], finding["severity"]) == ("library-replaced", "warning")
    assert f"libcudart.so.12 was {change}" in finding["title"]


def test_a_saved_snapshot_serves_other_commands(process, cudart, trace):
    assert cudatrace("pid", "-o", trace, process.pid).returncode == 0
    assert str(cudart) in cudatrace("why", "cudart").stdout


@pytest.mark.parametrize(
    ("word", "message"), [("python", "not a process id"), ("2147483647", "there is no process")]
)
def test_a_wrong_pid_is_bad_input(word, message):
    result = cudatrace("pid", word)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_process_that_has_ended_is_said_to_have():
    with subprocess.Popen(["true"]) as zombie:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        result = cudatrace("pid", zombie.pid)
    assert result.returncode == 2
    assert "has ended" in result.stderr


def test_a_kernel_in_a_venv_is_tied_to_it_and_to_its_packages(tmp_path, trace):
    venv.create(tmp_path / "env", symlinks=True)
    package = next(tmp_path.glob("env/lib/*/site-packages")) / "kernels"
    library = compile_library(package / "lib" / "libkernels.so")
    (package / "__init__.py").touch()
    script = f"import ctypes; ctypes.CDLL({str(library)!r}); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([tmp_path / "env/bin/python", "-c", script], **pipes) as kernel:
        kernel.stdout.readline()
        cudatrace("pid", "-o", trace, kernel.pid)
        kernel.communicate(b"\n")
    [python] = read_trace(trace)["pythons"]
    assert python["prefix"] == str(tmp_path / "env")
    assert [module["name"] for module in python["modules"]] == ["kernels"]


def test_a_token_from_the_environment_of_the_process_is_hidden(tmp_path):
    token = "hf_0123456789abcdef"
    program = compile_c(tmp_path / "program", PROGRAM)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, token], env={"HF_TOKEN": token}, **pipes) as running:
        running.stdout.readline()
        assert cudatrace_json("pid", running.pid)["command"] == [str(program), "$HF_TOKEN"]
