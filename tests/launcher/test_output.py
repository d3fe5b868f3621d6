"""-o loses nothing: not the user's files, and not another rank's trace."""

import os

import pytest

from support.harness import cudatrace, record, report


def test_the_folder_is_made(tmp_path):
    assert record(tmp_path / "a/b/%r.trace", "true", env={"SLURM_PROCID": 3}).stderr == ""
    assert report(tmp_path / "a/b/3.trace")["command"] == ["true"]


@pytest.mark.parametrize("name", ["train.py", "notes.trace"])
@pytest.mark.parametrize(("command", "status"), [("touch ran", 125), (f"pid {os.getpid()}", 2)])
def test_a_file_that_is_no_trace_is_refused_and_kept(tmp_path, name, command, status):
    (tmp_path / name).write_text("precious")
    first, last = command.split()
    words = [first, "-o", name, last] if first == "pid" else ["-o", name, first, last]
    result = cudatrace(*words, cwd=tmp_path)
    assert result.returncode == status
    assert "something other than a trace" in result.stderr
    assert (tmp_path / name).read_text() == "precious"
    assert os.listdir(tmp_path) == [name]


def test_an_empty_file_and_an_earlier_trace_are_replaced_in_silence(trace):
    trace.touch()
    for program in "true", "false":
        assert record(trace, program, env={"RANK": 1}).stderr == ""
        assert report(trace)["command"] == [program]


def test_what_the_program_itself_writes_there_is_kept(tmp_path, trace):
    result = record(trace, "sh", "-c", 'echo results >"$0"', trace)
    assert trace.read_text() == "results\n"
    assert report()["command"][0] == "sh"
    assert f"this trace goes to {tmp_path}/run-pid" in result.stderr


@pytest.mark.parametrize("name", ["job.trace", "%h.trace"])
def test_ranks_that_share_a_name_each_keep_a_trace(tmp_path, name):
    job = {"SLURM_JOB_ID": 7, "SLURM_STEP_NUM_TASKS": 3}
    runs = [record(tmp_path / name, "true", env={**job, "SLURM_PROCID": r}) for r in (2, 0, 1)]
    assert ["put %r in -o" in each.stderr for each in runs] == [False, True, True]
    merged = report(tmp_path)
    assert merged["complete"] and "All 3 ranks" in merged["verdict"]


def test_another_jobs_rank_is_replaced(tmp_path, trace):
    for job in 7, 8:
        assert record(trace, "true", env={"SLURM_JOB_ID": job, "SLURM_PROCID": job}).stderr == ""
    assert os.listdir(tmp_path) == [trace.name]


def test_two_runs_at_once_each_keep_a_trace(tmp_path, trace, start):
    first = start("sh", "-c", "echo ready; read line")
    second = record(trace, "true")
    first.communicate("\n")
    assert sorted(report(path)["command"][0] for path in tmp_path.iterdir()) == ["sh", "true"]
    assert second.returncode == first.returncode == 0


@pytest.mark.parametrize(("name", "form"), [("a.html", "html"), ("a.json", "json")])
def test_a_name_that_asks_for_a_report_is_told_how(tmp_path, name, form):
    result = cudatrace("--format", form, "-o", name, "true", cwd=tmp_path)
    assert f"cudatrace report --format {form} run.trace > {name}" in result.stderr.splitlines()[0]
    assert report(tmp_path / name)["command"] == ["true"]
