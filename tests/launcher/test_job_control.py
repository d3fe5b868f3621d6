"""Process groups, the terminal and orphans are to the program what they are untraced."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import sys
import time

import pytest

from support.harness import CUDATRACE, run, wait_for
from support.processes import family_of, state_of


class Terminal:
    def __init__(self, *command):
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            os.execvp(str(command[0]), [str(word) for word in command])
        self.unread = ""

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, text):
        while text not in self.unread:
            assert select.select([self.master], [], [], 60)[0], f"no {text} in {self.unread}"
            self.unread += os.read(self.master, 4096).decode()
        self.unread = self.unread.partition(text)[2]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.master)
        os.waitpid(self.pid, 0)


@pytest.fixture(params=["untraced", "traced"])
def tracer(request):
    """Each test also runs untraced, which shows that it expects the right thing."""
    return [] if request.param == "untraced" else [str(CUDATRACE), "-q", "-o", "/dev/null"]


@pytest.fixture
def shell(tracer, tmp_path):
    """An interactive bash, whose `job` starts a Python script."""
    with Terminal("env", "HISTFILE=/dev/null", "bash", "--norc", "--noediting", "-i") as terminal:

        def job(source, before="", after=""):
            (tmp_path / "job.py").write_text(f"import os, signal, sys, time\n{source}")
            words = [*tracer, before, sys.executable, "-Su", str(tmp_path / "job.py"), after]
            terminal.type(" ".join(words) + "\n")

        terminal.job = job
        yield terminal


ASK = "print('GOT', input('READY'))"


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("os.setpgrp();" + ASK, "", ""),
        ("os.setpgrp(); print('READY'); print('GOT', input())", "", "| cat"),
        (ASK, "timeout 100", ""),
        ("os.killpg(os.getpid(), 0);" + ASK, "", ""),
    ],
    ids=["setpgrp", "setpgrp-in-a-pipeline", "timeout", "killpg"],
)
def test_a_job_that_counts_on_leading_its_group_reads_the_terminal(shell, source, before, after):
    shell.job(source, before, after)
    shell.expect("READY")
    shell.type("x\n")
    shell.expect("GOT x")


def test_the_rest_of_a_pipeline_keeps_the_terminal(shell):
    reader = "| (read line; echo $line; read key </dev/tty; echo GOT $key)"
    shell.job("print('READY'); time.sleep(100)", after=reader)
    shell.expect("READY")
    shell.type("x\n")
    shell.expect("GOT x")


def test_ctrl_z_stops_the_job_and_fg_gives_it_the_terminal_again(shell):
    shell.job(ASK)
    shell.expect("READY")
    shell.type("\x1a")
    shell.expect("Stopped")
    shell.type("fg\nx\n")
    shell.expect("GOT x")


def test_a_running_job_that_is_brought_forward_gets_the_terminal(shell):
    wait = "print('BEHIND')\nwhile os.tcgetpgrp(0) != os.getpgrp(): time.sleep(0.01)\n"
    shell.job(wait + ASK, after="&")
    shell.expect("BEHIND")
    shell.type("fg\n")
    shell.expect("READY")
    shell.type("x\n")
    shell.expect("GOT x")


def test_a_background_job_that_reads_is_stopped(shell):
    shell.type("set -b\n")
    shell.job(ASK, after="&")
    shell.expect("Stopped")
    shell.type("fg\nx\n")
    shell.expect("GOT x")


def test_ctrl_c_ends_the_job_and_the_shells_list(shell):
    source = "signal.signal(2, signal.SIG_DFL); print('READY'); time.sleep(100)"
    shell.job(source, after="; NEXT=ran")
    shell.expect("READY")
    shell.type("\x03")
    shell.type('echo "status $? [$NEXT]"\n')
    shell.expect("status 130 []")


def test_ctrl_z_does_not_stop_a_session_that_has_no_shell(tracer):
    with Terminal(*tracer, sys.executable, "-Sc", ASK) as terminal:
        terminal.expect("READY")
        terminal.type("\x1a")
        terminal.type("x\n")
        terminal.expect("GOT x")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_ending_the_job_ends_the_programs_children(start, name):
    job = start("sh", "-c", "sleep 100 & echo $!; wait")
    os.killpg(job.pid, signal.Signals[name])
    wait_for(lambda: state_of(job.first_line) == "Z")


def test_a_job_can_be_suspended_and_resumed(start):
    job = start("sh", "-c", "sleep 100 & echo $!; read line; kill $!; exit 5")
    os.killpg(job.pid, signal.SIGSTOP)
    wait_for(lambda: state_of(job.first_line) == "T")
    os.killpg(job.pid, signal.SIGCONT)
    wait_for(lambda: state_of(job.first_line) != "T")
    job.stdin.close()
    assert job.wait(60) == 5


@pytest.fixture
def job_of(tracer):
    """Starts a shell script as a job of its own. Gives the job, and the pid that it printed."""
    jobs = []

    def start_job(script):
        command = [*tracer, "sh", "-c", script]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        jobs.append(subprocess.Popen(command, **pipes, preexec_fn=os.setpgrp))
        return jobs[-1], int(jobs[-1].stdout.readline())

    yield start_job
    for job in jobs:
        with job, contextlib.suppress(ProcessLookupError):
            os.killpg(job.pid, signal.SIGKILL)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("end", [subprocess.Popen.terminate, subprocess.Popen.kill])
def test_a_worker_that_outlives_the_program_is_ended_through_the_job(job_of, end, name):
    job, worker = job_of("sleep 100 >/dev/null & echo $!; wait")
    family = family_of(job.pid)
    end(job)
    job.communicate(timeout=60)
    assert state_of(worker) != "Z"
    os.killpg(job.pid, signal.Signals[name])
    wait_for(lambda: all(state_of(pid) == "Z" for pid in family))


def test_nothing_stays_of_a_stopped_job_whose_first_process_is_killed(job_of):
    job, program = job_of("echo $$; read line")
    family = family_of(job.pid)
    os.killpg(job.pid, signal.SIGSTOP)
    wait_for(lambda: state_of(program) == "T")
    job.kill()
    wait_for(lambda: all(state_of(pid) == "Z" for pid in family))


def test_a_scheduler_can_suspend_and_resume_one_process_after_another(job_of):
    job, _ = job_of("echo $$; read line; exit 5")
    family = family_of(job.pid)
    for number in signal.SIGSTOP, signal.SIGCONT:
        for pid in family:
            os.kill(pid, number)
            time.sleep(0.01)
    job.stdin.close()
    assert job.wait(60) == 5


def test_a_stopped_job_is_hung_up_on_when_its_shell_is_gone(tracer):
    shell = """if True:
        import os, signal, subprocess, sys
        job = subprocess.Popen(sys.argv[1:], stdout=-1, stderr=-3, preexec_fn=os.setpgrp)
        print(int(job.stdout.readline()))
        os.killpg(job.pid, signal.SIGTSTP)
        os.waitpid(job.pid, os.WUNTRACED)"""
    job = [*tracer, "sh", "-c", "echo $$; exec sleep 100"]
    program = int(run("setsid", sys.executable, "-Sc", shell, *job).stdout)
    wait_for(lambda: state_of(program) == "Z")


def test_as_a_containers_first_process_it_reaps_orphans(tracer, tmp_path):
    namespace = ["unshare", "-Urpf", "--mount-proc"]
    if run(*namespace, "true").returncode != 0:
        pytest.skip("user namespaces are not allowed here")
    script = """(sleep 0.1 & echo $! >pid)
        for each in $(seq 600); do kill -0 $(<pid) || exit 0; sleep 0.05; done; exit 1"""
    assert run(*namespace, *tracer, "bash", "-c", script, cwd=tmp_path).returncode == 0
