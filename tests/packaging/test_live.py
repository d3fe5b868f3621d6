"""`cudatrace pid` on a traced process reads its records so far."""

import contextlib
import subprocess
import sys

from support.harness import CUDATRACE, compile_library, cudatrace_json, read_trace

WAIT = "import os; print(os.getpid(), flush=True); input()"


@contextlib.contextmanager
def traced(source, trace):
    """Gives the launcher's pid, and the one that the program prints."""
    command = [CUDATRACE, "-q", "-o", trace.with_name("whole.trace"), sys.executable, "-c", source]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        yield launcher.pid, int(launcher.stdout.readline())
        launcher.communicate(b"\n")
    assert launcher.returncode == 0


def test_failed_loads_and_shown_errors_are_there(trace):
    source = f"""
import ctypes, logging
try:
    ctypes.CDLL("libabsent.so")
except OSError:
    logging.exception("no luck")
{WAIT}"""
    with traced(source, trace) as pids:
        for pid in pids:
            cudatrace_json("pid", "-o", trace, pid)
            records = read_trace(trace)
            assert records["run"][0]["pid"] == pids[1] and "gaps" not in records
            assert "libabsent.so" in [load["name"] for load in records["loads"] if "failed" in load]
            (python,) = records["pythons"]
            assert python["shown"][0]["type"] == "OSError" and python["shown"][0]["time_ns"] > 0


def test_it_holds_what_the_process_inherited_and_started_but_not_its_siblings(tmp_path, trace):
    names = ["inherited", "sibling", "child"]
    inherited, sibling, child = (compile_library(tmp_path / f"lib{name}.so") for name in names)
    source = f"""
import ctypes, os
def in_fork(action):
    if os.fork() == 0:
        action()
        os._exit(0)
    os.wait()
def kernel():
    ctypes.CDLL("libm.so.6")
    in_fork(lambda: ctypes.CDLL("{child}"))
    {WAIT}
ctypes.CDLL("{inherited}")
in_fork(lambda: ctypes.CDLL("{sibling}"))
in_fork(kernel)
"""
    with traced(source, trace) as (_, pid):
        paths = {row["path"] for row in cudatrace_json("pid", pid)["libraries"]}
    assert paths & {str(inherited), str(sibling), str(child)} == {str(inherited), str(child)}


def test_a_library_that_was_replaced_since_is_named(tmp_path, trace):
    cudart = compile_library(tmp_path / "libcudart.so.12")
    with traced(f"import ctypes; ctypes.CDLL('{cudart}'); {WAIT}", trace) as (_, pid):
        cudart.unlink()
        (finding,) = cudatrace_json("pid", pid)["findings"]
    assert finding["id"] == "library-replaced"
