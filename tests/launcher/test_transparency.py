"""The program's streams, arguments, environment and status are what they are untraced."""

import os
import pty
import resource
import signal
import stat
import sys

import pytest

from support.harness import (
    CUDATRACE,
    compile_c,
    compile_library,
    cudatrace,
    record,
    report,
    run,
)


@pytest.mark.parametrize("status", [0, 1, 2, 125, 127, 255])
def test_the_exit_code_is_the_programs(trace, status):
    assert record(trace, "sh", "-c", f"exit {status}").returncode == status
    assert report(trace)["exit"] == {"code": status, "signal": None}


@pytest.mark.parametrize("name", ["SEGV", "KILL", "TERM", "INT", "PIPE", "ALRM", "USR1"])
def test_it_dies_of_the_programs_signal(trace, name):
    number = signal.Signals[f"SIG{name}"]
    assert record(trace, "sh", "-c", f"kill -{name} $$").returncode == -number
    result = report(trace)
    assert result["exit"] == {"code": None, "signal": number}
    assert any(library["soname"] == "libc.so.6" for library in result["libraries"])


def test_streams_pass_through_and_quiet_adds_nothing(trace):
    result = record(trace, "sh", "-c", "cat; echo err >&2", input="in\n")
    assert (result.stdout, result.stderr) == ("in\n", "err\n")


def test_the_report_goes_to_stderr_after_the_programs_own(trace):
    result = cudatrace("-o", trace, "sh", "-c", "echo out; echo err >&2")
    assert result.stdout == "out\n"
    assert result.stderr.startswith("err\n")
    assert "cudatrace:" in result.stderr


def test_options_after_the_command_are_the_commands(trace):
    words = ["-v", "--help", "", "a b", "--", "-o"]
    result = cudatrace("-q", "-o", trace, "printf", "[%s]", *words)
    assert result.stdout == "".join(f"[{word}]" for word in words)


def test_a_program_named_like_a_command_runs_after_two_dashes(tmp_path, trace):
    compile_c(tmp_path / "report", "int main(void) { return 7; }")
    assert record(trace, "report", env={"PATH": tmp_path}).returncode == 7


@pytest.mark.parametrize("redirections", ["", "<&- 2>&-", "7</dev/null"])
def test_the_same_descriptors_are_open(trace, redirections):
    def descriptors(*prefix):
        return run("sh", "-c", f'"$@" ls /proc/self/fd {redirections}', "sh", *prefix).stdout

    assert descriptors(CUDATRACE, "-q", "-o", trace) == descriptors()


def test_closing_stdout_is_seen_while_the_program_runs(start):
    job = start("sh", "-c", "echo ready; exec >&-; read line")
    assert job.stdout.read() == ""
    assert job.poll() is None


def test_ignored_and_blocked_signals_are_inherited(trace):
    def arrange():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})

    command = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    traced = record(trace, *command, preexec_fn=arrange)
    assert (traced.returncode, traced.stdout) == (0, run(*command, preexec_fn=arrange).stdout)


def test_the_terminal_is_the_programs(trace):
    script = "import os; os._exit(0 if os.tcgetpgrp(0) == os.getpgrp() and os.isatty(1) else 1)"
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(CUDATRACE, [CUDATRACE, "-q", "-o", trace, sys.executable, "-c", script])
    assert os.waitpid(pid, 0)[1] == 0
    os.close(terminal)


def test_the_users_preload_and_auditor_stay_in_force(tmp_path, trace):
    greeting = '#include <unistd.h>\n#define SAY(word) write(1, word "\\n", sizeof word)\n'
    preload = compile_library(
        tmp_path / "libmine.so",
        greeting + '__attribute__((constructor)) static void hello(void) { SAY("preload"); }',
    )
    auditor = compile_library(
        tmp_path / "libaudit.so",
        greeting + 'unsigned la_version(unsigned version) { SAY("audit"); return 1; }',
    )
    result = record(trace, "/bin/true", env={"LD_PRELOAD": preload, "LD_AUDIT": auditor})
    assert result.stdout == "audit\npreload\n"
    rules = {library["path"]: library["found_by"] for library in report(trace)["libraries"]}
    assert rules[str(preload)] == "ld_preload"


def test_no_audit_leaves_the_auditor_out(trace):
    script = 'echo "[$LD_AUDIT$GLIBC_TUNABLES]"'
    assert record(trace, "sh", "-c", script, flags=["--no-audit"]).stdout == "[]\n"


def test_the_umask_is_kept_and_the_trace_is_private(trace):
    assert record(trace, "sh", "-c", "umask", umask=0).stdout == "0000\n"
    assert stat.S_IMODE(trace.stat().st_mode) == 0o600


def test_a_file_size_limit_of_zero_does_not_fail_the_program(trace):
    def forbid_writes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    result = record(trace, "sh", "-c", "echo fine; exit 3", preexec_fn=forbid_writes)
    assert (result.returncode, result.stdout) == (3, "fine\n")
    assert "File too large" in result.stderr


def test_a_closed_stderr_pipe_does_not_change_the_status(trace):
    reader, writer = os.pipe()
    os.close(reader)
    result = cudatrace("-o", trace, "sh", "-c", "exit 3", capture_output=False, stderr=writer)
    os.close(writer)
    assert result.returncode == 3
