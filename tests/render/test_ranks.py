import sys

from support.harness import cudatrace, record, report
from support.sketch import torch_run

JOB = """
for rank in 0 1 2 3; do
    if [ "$rank" = "$2" ]; then folder=old; else folder=new; fi
    RANK=$rank LD_LIBRARY_PATH=$1/$folder "$1/bin/opener" libcudart.so.12 &
done
wait
"""


def write_job(folder, ranks, change=lambda rank, sketch: None):
    for rank in range(ranks):
        sketch = torch_run(rank=rank, host=f"node{rank // 2}", pid=1000 + rank)
        change(rank, sketch)
        sketch.write(folder / f"{rank}.trace")
    return folder


def test_the_odd_rank_of_one_trace_leads(project, trace, shown):
    record(trace, "sh", "-c", JOB, "sh", project.root, "2")
    first = shown("report", trace).splitlines()[0]
    assert first.startswith("cudatrace: rank 2 on ")
    assert f"3 other ranks: cudart is 12.1.105 from {project.old}, not 12.4.127" in first


def test_a_variable_that_a_wrapper_sets_is_shown_beside_the_difference(project, trace, shown):
    wrapper = "RANK=$rank env LD_LIBRARY_PATH"
    record(
        trace,
        "sh",
        "-c",
        JOB.replace("RANK=$rank LD_LIBRARY_PATH", wrapper),
        "sh",
        project.root,
        "2",
    )
    text = shown("report", trace)
    assert f"LD_LIBRARY_PATH is {project.old.parent} (elsewhere: {project.new.parent})" in text
    assert "opener loaded CUDA runtime" in shown("report", "-v", trace)


def test_ranks_that_loaded_the_same_fold(project, trace, shown):
    record(trace, "sh", "-c", JOB, "sh", project.root, "none")
    assert shown("report", trace).splitlines()[0].endswith("All 4 ranks loaded the same.")


def test_a_launchers_own_rank_is_not_mixed_with_its_workers(project, trace, shown):
    record(trace, "sh", "-c", JOB, "sh", project.root, "none", env={"SLURM_PROCID": "0"})
    assert "All 4 ranks loaded the same." in shown("report", trace)


def test_the_odd_rank_of_a_folder_of_traces_leads(project, tmp_path, shown):
    for rank in range(4):
        env = {"OMPI_COMM_WORLD_RANK": rank}
        project.trace(tmp_path / f"{rank}.trace", search="old" if rank == 0 else "new", env=env)
    first = shown("report", tmp_path).splitlines()[0]
    assert first.startswith("cudatrace: rank 0 on ") and str(project.old) in first


def test_json_merges_every_trace(tmp_path):
    write_job(tmp_path, 6, lambda rank, sketch: rank == 5 and sketch.cuda("nccl", "2.1", "/opt"))
    result = report(tmp_path)
    assert result["verdict"] == "rank 5 on node2 differs from 5 other ranks: it also has nccl."
    groups = [[member["rank"] for member in group["members"]] for group in result["ranks"]]
    assert groups == [[5], [0, 1, 2, 3, 4]]
    pids = {library["component"]: library["pids"] for library in result["libraries"]}
    assert pids["nccl"] == [1005] and pids["cudart"] == list(range(1000, 1006))


def test_another_copy_is_odder_than_an_extra_library(tmp_path, shown):
    def change(rank, sketch):
        if rank == 0:
            sketch.load("/usr/lib/libplot.so.1")
        sketch.cuda("nccl", "2.19" if rank in (4, 5, 7) else "2.21")

    text = shown("report", write_job(tmp_path, 12, change))
    assert text.startswith(
        "cudatrace: ranks 4-5 and 7 on node2 and node3 differ from 8 other ranks"
    )
    assert "it also has libplot.so.1" in text


def test_a_rank_that_failed_alone_is_named_and_sets_the_exit(tmp_path):
    result = report(write_job(tmp_path, 4, lambda rank, sketch: rank == 3 and sketch.fail()))
    assert result["verdict"].startswith("rank 3 on node1") and "bad batch" in result["verdict"]
    assert result["exit"]["code"] == 1 and result["exception"]["type"] == "ValueError"


def test_ranks_that_all_differ_fit_one_screen(tmp_path, shown):
    write_job(tmp_path, 100, lambda rank, sketch: sketch.cuda("nccl", f"2.{rank}"))
    text = shown("report", tmp_path)
    assert len(text.splitlines()) <= 40 and "100 groups" in text


def test_an_unreadable_trace_is_named_and_loses_no_other(tmp_path):
    (write_job(tmp_path, 4) / "2.trace").write_text("not a trace")
    result = cudatrace("report", tmp_path)
    assert result.returncode == 2 and "2.trace" in result.stderr
    assert "All 3 ranks loaded the same. The trace is incomplete." in result.stdout
    assert "No problems" not in result.stdout


def test_one_incomplete_trace_makes_the_merge_incomplete(tmp_path):
    write_job(tmp_path, 3, lambda rank, sketch: rank == 2 and sketch.add("gaps", detail="lost"))
    result = report(tmp_path)
    assert result["complete"] is False and result["gaps"] == ["2.trace: lost"]


def test_an_extra_ordinary_library_does_not_displace_the_answer(tmp_path):
    write_job(tmp_path, 4, lambda rank, sketch: rank == 0 and sketch.load("/usr/lib/libplot.so.1"))
    answer, remark = report(tmp_path)["verdict"].split(" Apart from that, ")
    assert "CUDA runtime 12.4.127" in answer and answer.endswith("No problems.")
    assert remark == "rank 0 on node0 differs from 3 other ranks: it also has libplot.so.1."


def test_a_cause_that_all_ranks_share_comes_before_an_extra_library(project, tmp_path):
    for rank in range(3):
        names = ["libm.so.6"] * (rank == 0) + ["libnone.so.1"]
        project.trace(tmp_path / f"{rank}.trace", *names, env={"RANK": rank})
    assert report(tmp_path)["verdict"].startswith(
        "opener needs libnone.so.1, which is missing. Apart"
    )


# As torchrun does, the launcher ends the other ranks once one has failed.
LAUNCHER = """
import os, subprocess, sys
def start(rank, source):
    variables = {**os.environ, "RANK": str(rank)}
    source = "import ctypes, time; " + source
    return subprocess.Popen([sys.executable, "-c", source], env=variables, stdout=subprocess.PIPE)
others = [start(rank, sys.argv[1] + "; print(flush=True); time.sleep(99)") for rank in (0, 2)]
for other in others:
    other.stdout.readline()
start(1, f"ctypes.CDLL({sys.argv[2]!r})").wait()
for other in others:
    other.terminate()
    other.wait()
sys.exit(1)
"""


def test_a_cause_is_not_pinned_on_the_rank_that_reached_it_first(trace):
    record(trace, sys.executable, "-c", LAUNCHER, "pass", "libnone.so.1")
    result = report(trace)
    assert "libnone.so.1" in result["verdict"] and "rank 1" not in result["verdict"]
    assert "Other ranks were stopped" in result["verdict"]
    assert sum(len(group["members"]) for group in result["ranks"]) == 3


def test_a_rank_is_odd_when_the_stopped_ones_got_further(project, trace):
    record(
        trace,
        sys.executable,
        "-c",
        LAUNCHER,
        f"ctypes.CDLL('{project.new}')",
        project.new.name + "0",
    )
    assert report(trace)["verdict"].startswith("rank 1 on ")
