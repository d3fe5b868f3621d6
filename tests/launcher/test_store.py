"""Where traces go, what they hold, and how damaged ones read."""

import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
import zstandard

from support.harness import (
    CUDATRACE,
    ROOT,
    cudatrace,
    read_trace,
    record,
    report,
    run,
    trace_text,
    wait_for,
    write_trace,
)
from support.path_calls import path_calls


def default_folder():
    return Path(os.environ["XDG_STATE_HOME"]) / "cudatrace"


def test_the_latest_trace_is_found_wherever_it_went(trace):
    cudatrace("-q", "sh", "-c", "exit 1")
    assert report()["exit"]["code"] == 1
    record(trace, "sh", "-c", "sleep 0.05; exit 2")
    assert report()["exit"]["code"] == 2
    cudatrace("-q", "sh", "-c", "sleep 0.05; exit 3")
    assert report()["exit"]["code"] == 3
    assert len(list(default_folder().glob("sh-*.trace"))) == 2


def test_an_unwritable_home_still_gets_a_trace(tmp_path):
    env = {"XDG_STATE_HOME": None, "HOME": "/proc/nobody", "TMPDIR": tmp_path}
    assert cudatrace("-q", "sh", "-c", "exit 3", env=env).stderr == ""
    assert report(env=env)["exit"]["code"] == 3


def test_host_pid_and_rank_are_expanded(tmp_path):
    result = record(tmp_path / "%h-%p-%r-%%-%x", "sh", "-c", "echo $$", env={"SLURM_PROCID": 7})
    assert os.listdir(tmp_path) == [f"{socket.gethostname()}-{result.stdout.strip()}-7-%-%x"]


def test_output_through_a_link_keeps_the_link(tmp_path, trace):
    trace.write_text("")
    (tmp_path / "link").symlink_to(trace)
    record(tmp_path / "link", "true")
    assert (tmp_path / "link").is_symlink()
    assert report(trace)["command"] == ["true"]


def test_old_default_traces_are_pruned_and_other_files_are_not():
    default_folder().mkdir()
    old = [default_folder() / f"old-0101-0000-{number:08x}.trace" for number in range(3)]
    for age, path in enumerate([*old, default_folder() / "mine.trace"]):
        path.touch()
        os.truncate(path, 100 << 20)
        os.utime(path, (0, 1000 - age))
    cudatrace("-q", "true")
    assert [path.exists() for path in old] == [True, True, False]
    assert (default_folder() / "mine.trace").exists()


def test_a_backlog_of_default_traces_is_worked_off_oldest_first():
    default_folder().mkdir()
    old = [default_folder() / f"old-0101-0000-{number:08x}.trace" for number in range(2010)]
    for number, path in enumerate(old):
        path.touch()
        os.utime(path, (0, 1000 + number * 7 % 2010))
    oldest = sorted(old, key=lambda path: path.stat().st_mtime)[:12]
    # The first of 300 ranks measures for them all, and leaves a few to the next run.
    for _ in range(2):
        cudatrace("-q", "true", env={"RANK": 0, "WORLD_SIZE": 300})
    assert {path for path in old if not path.exists()} == set(oldest)


def test_path_calls_do_not_grow_with_the_traces_stored():
    if not shutil.which("strace") or run("strace", "true").returncode != 0:
        pytest.skip("strace is not installed, or may not trace here")

    def calls_in_folder():
        return sum(str(default_folder()) in call for call in path_calls("-q", "true"))

    default_folder().mkdir()
    when_empty = calls_in_folder()
    for number in range(3000):
        (default_folder() / f"old-0101-0000-{number:08x}.trace").touch()
    cudatrace("-q", "true", env={"RANK": 0, "WORLD_SIZE": 350})
    assert 0 < when_empty < calls_in_folder() <= when_empty + 20


def test_a_token_in_the_environment_reaches_no_trace(trace):
    names = ["HF_TOKEN", "CUDA_API_KEY", "CONDA_TOKEN", "PYTHON_SECRET", "LD_KEY", "SLURM_JWT"]
    record(
        trace,
        "sh",
        "-c",
        "ls",
        env={"CUDA_VISIBLE_DEVICES": "3,4", **dict.fromkeys(names, "s3cr3t")},
    )
    assert "s3cr3t" not in trace_text(trace)
    assert "3,4" in trace_text(trace)


def test_a_token_that_is_copied_out_of_the_environment_is_hidden(trace, tmp_path):
    token = "hf_0123456789abcdef"
    kept = {"TOKENIZER_NAME": "bert-base-uncased", "USE_TOKEN": "true", "SSH_KEY": str(tmp_path)}
    failure = "import os; raise OSError('401 for ' + os.environ['HF_TOKEN'])"
    script = '/bin/true "--token=$HF_TOKEN" $TOKENIZER_NAME $USE_TOKEN $SSH_KEY; "$1" -c "$2"'
    env = {"HF_TOKEN": token, **kept}
    record(trace, "sh", "-c", script, token, sys.executable, failure, env=env)
    assert token not in trace_text(trace)
    arguments = [process["arguments"] for process in read_trace(trace)["processes"]]
    assert ["/bin/true", "--token=$HF_TOKEN", *kept.values()] in arguments
    assert report(trace)["exception"]["message"] == "401 for $HF_TOKEN"


def test_a_token_is_hidden_in_any_field_and_despite_its_line_end(trace):
    token = "0123456789abcdef"
    script = """import ctypes, logging, os
try: ctypes.CDLL("lib" + os.environ["MY_TOKEN"].strip())
except OSError: logging.exception("")"""
    record(trace, sys.executable, "-c", script, env={"MY_TOKEN": token + "\r"})
    names = [load["name"] for load in read_trace(trace)["loads"]]
    assert "lib$MY_TOKEN" in names
    assert f"lib{token}:" not in trace_text(trace)


def test_a_trace_finished_after_a_kill_hides_the_runs_tokens(trace, start):
    token = "0123456789abcdef"
    job = start("sh", "-c", "echo ready; read line", token, env={"MY_TOKEN": token})
    spool = Path(read_trace(trace)["run"][0]["spool"])
    assert token not in (spool / "tokens").read_text()
    job.kill()
    wait_for(lambda: report(trace) and not spool.exists())
    assert token not in trace_text(trace)
    assert read_trace(trace)["processes"][0]["arguments"][-1] == "$MY_TOKEN"


def test_cudatrace_inside_cudatrace_fills_both_traces(tmp_path):
    inner, outer = tmp_path / "inner", tmp_path / "outer"
    result = record(outer, CUDATRACE, "-q", "-o", inner, "sh", "-c", "ls /dev/null; exit 3")
    assert (result.returncode, result.stdout, result.stderr) == (3, "/dev/null\n", "")
    for seen in report(inner), report(outer):
        assert any(process["executable"].endswith("/ls") for process in seen["processes"])
        assert seen["complete"]


def test_nesting_past_the_limit_is_refused():
    result = cudatrace("-q", *[CUDATRACE, "-q"] * 4, "true")
    assert result.returncode == 125
    assert "4 deep" in result.stderr


def test_ranks_on_other_hosts_make_the_trace_incomplete(trace):
    def job(size):
        record(trace, "sh", "-c", f"for r in 0 1; do {size} RANK=$r /bin/true; done")
        return report(trace)["complete"]

    assert job("WORLD_SIZE=2 LOCAL_WORLD_SIZE=2") and job("OMPI_COMM_WORLD_SIZE=2")
    assert not job("WORLD_SIZE=4 LOCAL_WORLD_SIZE=2") and not job("OMPI_COMM_WORLD_SIZE=4")


def test_ranks_that_name_themselves_are_not_taken_for_other_hosts(trace):
    script = """
        for r in 0 1 2 3; do
            sh -c "export RANK=$r WORLD_SIZE=4; [ $r != 0 ] || /bin/true"
        done"""
    record(trace, "sh", "-c", script)
    assert report(trace)["complete"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "is empty"),
        (b"import torch\n", "is not a cudatrace trace"),
        (b'{"schema": 1}\n', "is not a cudatrace trace"),
        (zstandard.compress(b"\0" * (100 << 20)), "is not a cudatrace trace"),
        (zstandard.compress(b'{"cudatrace_format": 2}\n'), "format 2"),
        (b'{"cudatrace_format": 1}\n' + b"x" * (65 << 20), "limit of 64 MiB"),
    ],
    ids=["empty", "text", "json", "zeros", "newer", "long-line"],
)
def test_a_file_that_cannot_be_read_is_refused_by_name(trace, contents, message):
    trace.write_bytes(contents)
    result = cudatrace("report", trace)
    assert (result.returncode, result.stdout) == (2, "")
    assert str(trace) in result.stderr
    assert message in result.stderr


def test_a_cut_trace_gives_what_it_holds_and_says_so(trace):
    record(trace, "sh", "-c", "for each in $(seq 60); do /bin/true; done")
    whole, counts = trace.read_bytes(), []
    for size in range(len(whole) // 4, len(whole) - 30, len(whole) // 40):
        trace.write_bytes(whole[:size])
        result = report(trace)
        assert not result["complete"]
        counts.append(len(result["processes"]))
    assert counts == sorted(counts)
    assert counts[-1] > 60
    assert "cut short" in " ".join(cudatrace("report", trace).stdout.split())


def test_a_trace_unpacked_and_saved_on_windows_reads_the_same(trace):
    record(trace, "ls")
    expected = report(trace)
    trace.write_bytes(trace_text(trace).replace("\n", "\r\n").encode("utf-8-sig"))
    assert report(trace) == expected


def test_unknown_records_are_skipped_and_a_damaged_one_is_counted(trace):
    record(trace, "ls")
    expected, records = report(trace), read_trace(trace)
    records["loads"][0]["added_later"] = 1
    assert report(write_trace(trace, {**records, "added_later": [{}]})) == expected
    records["loads"].append({"name": 5})
    damaged = report(write_trace(trace, records))
    assert damaged["libraries"] == expected["libraries"]
    assert not damaged["complete"]


def test_bytes_that_are_not_utf8_are_stored_whole(trace):
    record(trace, "true", os.fsdecode(b"\xe9t\xe9"))
    assert read_trace(trace)["run"][0]["command"][1] == {"bytes": [0xE9, ord("t"), 0xE9]}


def test_the_version_is_the_projects():
    assert cudatrace("--version").stdout == f"cudatrace {(ROOT / 'VERSION').read_text()}"
