"""Signals reach the program once, and whatever is killed, what was recorded can be read."""

import os
import pty
import signal
import sys
from pathlib import Path

import pytest

from support.harness import CUDATRACE, TIMEOUT, read_trace, record, report, wait_for
from support.processes import family_of, state_of

# Real-time signals queue, so a second delivery cannot hide by merging with the first.
COUNTER = """
import os, signal
counted, last = signal.SIGRTMIN + 1, signal.SIGRTMIN + 2
signal.pthread_sigmask(signal.SIG_BLOCK, {counted, last})
{setup}
print("ready", flush=True)
signal.sigwait({last})
count = 0
while signal.sigtimedwait({counted}, 0):
    count += 1
print(count)
"""
WAITER = ["sh", "-c", "echo $$; read line; exit 5"]


def signal_each(launcher, number):
    """As a scheduler does: one process after another."""
    for pid in reversed(family_of(launcher)):
        os.kill(pid, number)


def sonames(result):
    return {library["soname"] for library in result["libraries"]}


@pytest.mark.parametrize(
    "send", [os.kill, os.killpg, signal_each], ids=["to-cudatrace", "to-the-job", "to-each"]
)
@pytest.mark.parametrize("setup", ["", "os.setpgid(0, 0)"], ids=["same-group", "own-group"])
def test_a_signal_arrives_once(start, send, setup):
    job = start(sys.executable, "-c", COUNTER.replace("{setup}", setup))
    send(job.pid, signal.SIGRTMIN + 1)
    os.kill(job.pid, signal.SIGRTMIN + 2)
    assert job.stdout.read() == "1\n"


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to-cudatrace", "to-the-job"])
def test_a_job_ended_by_sigterm_leaves_its_trace(start, trace, send):
    job = start(*WAITER)
    send(job.pid, signal.SIGTERM)
    assert job.wait(TIMEOUT) == -signal.SIGTERM
    result = report(trace)
    assert result["exit"]["signal"] == signal.SIGTERM
    assert result["complete"]
    assert "libc.so.6" in sonames(result)


def test_ctrl_c_is_the_programs_to_handle(trace):
    script = "trap 'exit 9' INT; echo ready; while :; do read line; done"
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(CUDATRACE, [CUDATRACE, "-q", "-o", trace, "sh", "-c", script])
    assert os.read(terminal, 5) == b"ready"
    os.write(terminal, b"\x03\n")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 9
    os.close(terminal)


@pytest.mark.parametrize("woken", ["cudatrace", "the program"])
def test_a_stop_shows_and_either_can_be_continued(start, woken):
    job = start(*WAITER)
    os.kill(job.pid, signal.SIGTSTP)
    assert os.WSTOPSIG(os.waitpid(job.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
    assert state_of(job.first_line) == "T"
    os.kill(job.pid if woken == "cudatrace" else int(job.first_line), signal.SIGCONT)
    job.stdin.close()
    assert job.wait(TIMEOUT) == 5


def test_report_finishes_what_a_killed_launcher_left(start, trace):
    job = start(*WAITER)
    spool = Path(read_trace(trace)["run"][0]["spool"])
    job.kill()
    job.wait()
    wait_for(lambda: state_of(job.first_line) == "Z")
    wait_for(lambda: "libc.so.6" in sonames(report(trace)) and not spool.exists())
    result = report(trace)
    assert "libc.so.6" in sonames(result)
    assert result["exit"] == {"code": None, "signal": None}
    assert not result["complete"]


def test_report_on_a_running_job_leaves_it_recording(start, trace):
    job = start("sh", "-c", "echo ready; read line; exec ls /")
    assert not report(trace)["complete"]
    job.communicate("\n", TIMEOUT)
    result = report(trace)
    assert result["complete"]
    assert any(process["executable"].endswith("/ls") for process in result["processes"])


def test_a_job_that_ignores_sigterm_is_saved_before_sigkill(start, trace, tmp_path):
    job = start("sh", "-c", "trap '' TERM; echo ready; read line", env={"TMPDIR": tmp_path})
    os.killpg(job.pid, signal.SIGTERM)
    spool = Path(
        wait_for(lambda: "loads" in (held := read_trace(trace)) and held)["run"][0]["spool"]
    )
    os.killpg(job.pid, signal.SIGKILL)
    job.wait()
    # The scheduler wipes the node's temporary files.
    spool.rename(tmp_path / "gone")
    assert "libc.so.6" in sonames(report(trace))


def test_a_child_that_lives_on_does_not_hold_it(trace, tmp_path):
    os.mkfifo(tmp_path / "hold")
    script = 'cat "$0" >/dev/null 2>&1 & until [ /proc/$!/exe -ef /bin/cat ]; do :; done; sleep 1'
    try:
        assert record(trace, "sh", "-c", script, tmp_path / "hold").returncode == 0
    finally:
        (tmp_path / "hold").write_text("")
    assert "process_outlived" in [gap["kind"] for gap in read_trace(trace)["gaps"]]
