"""Threads, forks and children, and the ones that the tracer cannot follow."""

import os
import signal
from pathlib import Path

import pytest

from support.environments import write
from support.harness import PRELOAD, compile_c

EMPTY_PROGRAM = "int main(void) { return 0; }"


def test_a_process_is_described_with_only_the_listed_variables(tracer):
    env = {"RANK": "3", "CUDA_HOME": "/opt/cuda", "CUDA_TOKEN": "secret", "RANK_KEY": "secret"}
    outcome = tracer.steps("say=a b", "say=", env=env)
    (process,) = outcome.processes
    assert process["executable"] == str(tracer.probe)
    assert process["arguments"] == [str(tracer.probe), "say=a b", "say="]
    assert (process["directory"], process["rank"]) == (str(tracer.folder), 3)
    assert {"name": "CUDA_HOME", "value": "/opt/cuda"} in process["environment"]
    assert "secret" not in str(outcome.records)


def test_a_forked_child_appears_with_its_own_loads(tracer):
    before, after = tracer.library("libbefore.so"), tracer.library("libafter.so")
    outcome = tracer.steps(
        f"open={before}", "ask", "fork", "fork", f"open={before}", f"open={after}"
    )
    parent, grandchild = outcome.processes
    assert grandchild["forked"] and grandchild["parent"] == parent["id"]
    assert outcome.load("libbefore.so")["process"] == parent["id"]
    assert outcome.load("libafter.so")["process"] == grandchild["id"]
    assert not outcome.failures


def test_children_that_load_nothing_leave_nothing(tracer):
    assert len(tracer.steps("fork-idle=50").processes) == 1


def test_exec_starts_a_new_image_under_the_same_pid(tracer):
    tracer.needs_exec()
    library = tracer.library("libplain.so")
    outcome = tracer.steps(f"exec={tracer.probe}", f"open={library}")
    first, second = outcome.processes
    assert (second["pid"], second["parent"]) == (first["pid"], first["id"])
    assert outcome.load("libplain.so")["process"] == second["id"]
    assert not outcome.gaps


def test_arguments_on_the_stack_pass_through_a_stub(tracer):
    program = "/bin/echo" if tracer.system.emulator else tracer.probe
    outcome = tracer.steps(f"exec-list={program}", noisy=True)
    assert outcome.stdout.replace("say=", "").split() == list("1234567")


def test_a_spawned_child_is_traced_and_its_parent_stays_itself(tracer):
    tracer.needs_exec()
    library = tracer.library("libplain.so")
    outcome = tracer.steps(f"spawn={tracer.probe}", f"open={library}")
    parent, child = outcome.processes
    assert (child["ppid"], child["parent"]) == (parent["pid"], parent["id"])
    assert outcome.load("libplain.so")["process"] == parent["id"]


def test_a_script_without_a_first_line_spawns_as_it_did(tracer):
    tracer.needs_exec()
    script = tracer.folder / "script"
    script.write_text("exit 3\n")
    script.chmod(0o755)
    assert not tracer.steps(f"spawn={script}").gaps


def test_a_failed_exec_keeps_errno_and_leaves_no_gap(tracer):
    outcome = tracer.steps("exec=no-such-program", "spawn-bare=/no/such/program")
    assert "exec: errno 2" in outcome.stdout and not outcome.gaps


def test_a_static_child_is_said_to_be_untraced(tracer):
    child = compile_c(tracer.folder / "bin/helper", EMPTY_PROGRAM, "-static")
    (gap,) = tracer.steps("exec=helper", env={"PATH": f"{child.parent}:{os.environ['PATH']}"}).gaps
    reason = "another architecture" if tracer.system.emulator else "linked statically"
    assert str(child) in gap and reason in gap


def test_a_child_with_a_cleared_environment_is_said_to_be_untraced(tracer):
    tracer.needs_exec()
    (gap,) = tracer.steps(f"spawn-bare={tracer.probe}").gaps
    assert str(tracer.probe) in gap and "environment" in gap


def test_a_child_that_loses_the_preload_is_traced_by_the_auditor(tracer):
    tracer.needs_exec()
    outcome = tracer.steps("unset=LD_PRELOAD", f"spawn={tracer.probe}")
    assert (len(outcome.processes), len(outcome.gaps)) == ((2, 0) if tracer.audited else (1, 1))


def test_a_setuid_child_is_said_to_be_untraced(host_tracer):
    if os.geteuid() != 0 or "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
        pytest.skip("needs root, to give a file away, and setuid in force")
    child = compile_c(host_tracer.folder / "helper", EMPTY_PROGRAM)
    os.chown(child, 12345, 12345)
    child.chmod(0o4755)
    (gap,) = host_tracer.steps(f"spawn={child}", noisy=True).gaps
    assert "setuid" in gap


@pytest.mark.parametrize(
    ("call", "gaps"),
    [
        ("setuid(12345)", 1),
        ("setresuid(0, 12345, 0)", 1),
        ("setreuid(12345, -1)", 0),
        ("setuid(0)", 0),
    ],
)
def test_a_process_that_gives_up_root_is_said_to_be_untraced(host_tracer, call, gaps):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    source = f"#include <unistd.h>\nint main(void) {{ return {call}; }}"
    outcome = host_tracer.compare(compile_c(host_tracer.folder / "program", source))
    assert ["another user" in gap for gap in outcome.gaps] == [True] * gaps


def test_a_32_bit_child_runs_and_is_said_to_be_untraced(host_tracer):
    libc = Path("/usr/lib32/libc.so.6")
    if not libc.exists():
        pytest.skip("needs a 32-bit libc (Debian: libc6-i386)")
    source = "void exit(int); void _start(void) { exit(7); }"
    flags = ["-m32", "-nostdlib", "-fno-pic", "-no-pie", libc]
    program = compile_c(host_tracer.folder / "narrow", source, *flags)
    if host_tracer.untraced(host_tracer.probe, f"exec={program}").returncode != 7:
        pytest.skip("this kernel runs no 32-bit programs")
    outcome = host_tracer.steps(f"exec={program}", noisy=True)
    (gap,) = outcome.gaps
    assert "32-bit" in gap and "ELFCLASS64" in outcome.stderr


def test_ldconfig_and_ldd_leave_no_gap_and_no_loads(host_tracer):
    script = "PATH=$PATH:/sbin; ldconfig -p >/dev/null; ldd ./libfront.so >/dev/null"
    gone = host_tracer.library("libgone.so")
    host_tracer.library("libfront.so", gone)
    gone.unlink()
    outcome = host_tracer.compare("/bin/sh", "-c", script)
    assert outcome.status == 0 and not outcome.gaps and not outcome.failures


def test_an_ldconfig_that_is_a_script_leaves_no_gap(host_tracer):
    """Ubuntu's is one, and ctypes runs it with an environment of its own."""
    script = write(host_tracer.folder / "ldconfig", "#!/bin/sh\n", executable=True)
    assert not host_tracer.steps(f"spawn-bare={script}").gaps


def test_the_loader_as_the_command_names_the_program(host_tracer):
    loads = host_tracer.steps().loads
    (loader,) = [load["name"] for load in loads if load.get("kind") == "interpreter"]
    outcome = host_tracer.compare(loader, host_tracer.probe, "open=libabsent.so")
    assert outcome.processes[0]["executable"] == str(host_tracer.probe)
    assert outcome.load("libabsent.so")["requested_by"] == str(host_tracer.probe)


def test_sigkill_loses_nothing(tracer):
    library = tracer.library("libplain.so")
    outcome = tracer.steps(f"open={library}", "ask", "kill")
    assert outcome.status == -signal.SIGKILL and str(library) in outcome.paths


def test_a_thread_with_a_small_stack_can_load(tracer):
    library = tracer.library("libplain.so")
    outcome = tracer.steps(f"open-in-small-thread={library}")
    assert "thread: 0" in outcome.stdout and str(library) in outcome.paths


def test_an_auditor_inherited_by_an_old_glibc_does_no_harm(tracer):
    if tracer.system.audits or not tracer.system.glibc:
        pytest.skip("needs a glibc before 2.35")
    library = tracer.library("libplain.so")
    steps = [f"open={library}", "ask=libabsent.so", "close"]
    outcome = tracer.traced(tracer.probe, *steps, env={"LD_AUDIT": PRELOAD})
    assert (outcome.status, outcome.stdout) == (0, tracer.untraced(tracer.probe, *steps).stdout)
    assert outcome.load("libplain.so")["path"] == str(library)
    assert "cannot open" in outcome.load("libabsent.so")["error"]
