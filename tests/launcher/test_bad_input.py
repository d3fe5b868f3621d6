"""Each mistake and each failure of the tracer gets a message that names its cause."""

import os
import shutil

import pytest

from support.harness import CUDATRACE, PRELOAD, compile_c, cudatrace, record, report, run


def in_mount_namespace(script, *arguments, **options):
    if run("unshare", "-Urm", "true").returncode != 0:
        pytest.skip("user namespaces are not allowed here, so no small disk can be mounted")
    return run("unshare", "-Urm", "sh", "-c", script, CUDATRACE, *arguments, **options)


def test_a_missing_command_is_127_and_keeps_the_earlier_trace(trace):
    record(trace, "true")
    earlier = trace.read_bytes()
    result = record(trace, "no-such-program")
    assert result.returncode == 127
    assert result.stderr == "cudatrace: no-such-program: command not found\n"
    assert trace.read_bytes() == earlier


def test_a_file_that_cannot_be_executed_is_126_and_leaves_nothing(tmp_path, trace):
    (tmp_path / "data").write_text("")
    result = record(trace, tmp_path / "data", env={"TMPDIR": tmp_path})
    assert result.returncode == 126
    assert "Permission denied" in result.stderr
    assert not trace.exists()
    assert not list(tmp_path.glob("cudatrace-*/records-*"))


def test_a_script_saved_on_windows_names_its_first_line(tmp_path, trace):
    script = tmp_path / "train.sh"
    script.write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    script.chmod(0o755)
    result = record(trace, script)
    assert result.returncode == 127
    assert "#! line" in result.stderr


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("fifo/run.trace", "cannot write the trace to fifo/run.trace"),
        (".", "it is a directory"),
        ("fifo", "not a regular file"),
        ("/proc/run.trace", "cannot write the trace to /proc/run.trace"),
        ("", "needs a file name"),
    ],
)
def test_an_unwritable_output_is_refused_before_the_program_starts(tmp_path, output, cause):
    os.mkfifo(tmp_path / "fifo")
    result = record(output, "touch", "ran", cwd=tmp_path)
    assert result.returncode == 125
    assert cause in result.stderr
    assert not (tmp_path / "ran").exists()


def test_a_full_output_disk_costs_neither_the_run_nor_the_trace(tmp_path):
    script = """mount -t tmpfs -o size=4k none "$1" && cat /dev/zero >"$1/filler" 2>/dev/null
                exec "$0" -q -o "$1/run.trace" sh -c 'echo fine; exit 3'"""
    (tmp_path / "small").mkdir()
    result = in_mount_namespace(script, tmp_path / "small", env={"TMPDIR": tmp_path})
    assert (result.returncode, result.stdout) == (3, "fine\n")
    assert "No space left on device" in result.stderr
    assert report()["exit"]["code"] == 3


def test_a_record_disk_that_fills_makes_the_trace_incomplete(tmp_path, trace):
    script = """mount -t tmpfs -o size=2m none "$TMPDIR" && exec "$0" -o "$1" sh -c '
                cat /dev/zero >"$TMPDIR/filler" 2>/dev/null
                for each in 1 2 3 4 5 6 7 8 9; do /bin/true; done; exit 3'"""
    (tmp_path / "small").mkdir()
    result = in_mount_namespace(script, trace, env={"TMPDIR": tmp_path / "small"})
    assert result.returncode == 3
    assert "full disk" in " ".join(result.stderr.split())
    assert not report(trace)["complete"]


def test_a_static_program_runs_and_is_said_to_be_untraced(tmp_path, trace):
    program = compile_c(tmp_path / "static", "int main(void) { return 4; }", "-static")
    result = cudatrace("-o", trace, program)
    assert result.returncode == 4
    assert "static" in result.stderr.replace(str(tmp_path), "")
    assert not report(trace)["complete"]


def test_a_missing_preload_is_named(tmp_path):
    (tmp_path / "bin").mkdir()
    result = run(shutil.copy(CUDATRACE, tmp_path / "bin"), "true")
    assert result.returncode == 125
    assert PRELOAD.name in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "Usage: cudatrace"),
        (["-q"], 2, "no command to run"),
        (["reprot"], 127, "Did you mean `cudatrace report`?"),
        (["--json", "report"], 127, "Options go after the name"),
        (["--no-audt", "true"], 125, "Did you mean --no-audit?"),
        (["--verb"], 2, "Did you mean --verbose?"),
        (["-o"], 2, "-o needs a value"),
        (["-Z"], 2, "unknown option -Z"),
        (["report", "--format", "jsno"], 2, "Did you mean json?"),
        (["report", "--format"], 2, "--format needs a value"),
        (["report", "--json=1"], 2, "--json takes no value"),
        (["report"], 2, "there is no trace"),
        (["\033[2Jx"], 127, "\\x1b[2Jx: command not found"),
    ],
)
def test_a_slip_gets_a_pointer(arguments, status, message):
    result = cudatrace(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "command", ["", "report", "why", "check", "diff", "inspect", "pid", "doctor"]
)
def test_help_has_examples(command):
    result = cudatrace(*command.split(), "--help")
    assert result.returncode == 0
    assert result.stdout.startswith(f"Usage: cudatrace {command}")
    assert "Examples:\n  " in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80
