import json

import pytest

from support.harness import cudatrace, cudatrace_json, report
from support.sketch import torch_run


@pytest.fixture
def differences(tmp_path):
    def between(first, second):
        result = cudatrace(
            "diff", "--json", first.write(tmp_path / "a"), second.write(tmp_path / "b")
        )
        rows = json.loads(result.stdout)["differences"]
        assert result.returncode == (1 if rows else 0)
        return [row["subject"] for row in rows]

    return between


def test_two_runs_of_one_program_differ_in_nothing(project, tmp_path, shown):
    first = project.trace(tmp_path / "a")
    second = project.trace(tmp_path / "b", "?libprobe.so", "libcudart.so.12", cwd=tmp_path)
    assert shown("diff", first, second).startswith("cudatrace: No difference")


def test_nor_does_the_same_project_at_another_prefix(project, other_project, tmp_path, shown):
    shown("diff", project.trace(tmp_path / "a"), other_project.trace(tmp_path / "b"))


def test_nor_the_same_env_on_another_host(differences):
    assert differences(torch_run(), torch_run(prefix="/scratch/x", pid=7, host="other")) == []


def test_nor_temporary_names_nor_a_warm_jit_cache(differences):
    runs = []
    for name, outcome in (("tmpa1b2c3d4", "jit"), ("tmpzz_9yy8x", "jit_cached")):
        runs.append(torch_run())
        runs[-1].load(f"/tmp/{name}/launcher.so")
        runs[-1].gpu_code("/x/libops.so", outcome, "compute_89", duration_ns=90 * 10**9)
    assert differences(*runs) == []


def test_another_copy_leads_and_the_setting_behind_it_is_shown(project, tmp_path, shown):
    first, second = project.trace(tmp_path / "a"), project.trace(tmp_path / "b", search="old:new")
    text = shown("diff", first, second, status=1)
    assert text.splitlines()[0] == (
        f"cudatrace: cudart is 12.4.127 from {project.new} in A, "
        f"but 12.1.105 from {project.old} in B."
    )
    assert f"B: {project.old.parent}:{project.new.parent}" in text


@pytest.mark.parametrize("broken", ["A", "B"])
def test_a_finding_in_one_run_leads(project, tmp_path, broken):
    works, fails = project.trace(tmp_path / "a"), project.trace(tmp_path / "b", search="nowhere")
    result = cudatrace_json(
        "diff", *([fails, works] if broken == "A" else [works, fails]), status=1
    )
    assert result["verdict"] == f"Only in {broken}: {report(fails)['findings'][0]['title']}"


def test_causes_come_before_their_effects(differences):
    first, second = torch_run(), torch_run(cudart="12.1.105")
    first.load("/usr/lib/liblater.so.1")
    second.fail()
    assert differences(first, second) == ["cudart", "ending", "liblater.so.1"]


def test_a_library_that_only_the_failed_run_has_may_be_the_cause(differences):
    failed = torch_run(exit_code=1)
    failed.load("/opt/libinjected.so")
    assert differences(torch_run(), failed) == ["libinjected.so", "ending"]


def test_a_wrong_copy_counts_even_though_its_request_failed(differences):
    first, second = torch_run(), torch_run()
    first.cuda("nvJitLink", "12.4.127")
    second.cuda("nvJitLink", "12.1.105", "/opt/old", load={"failed": True})
    assert differences(first, second) == ["nvJitLink"]


def test_a_new_release_of_a_package_is_one_difference(differences):
    runs = [torch_run(), torch_run()]
    for sketch, version in zip(runs, ("2024", "2025"), strict=True):
        sketch.add("packages", record="mkl", installer="conda", name="mkl", version=version)
        for part in range(30):
            sketch.load(sketch.file(f"/env/libmkl_{part}.so", package="mkl")["path"])
    assert differences(*runs) == ["mkl"]


def test_a_running_process_can_equal_a_finished_run(differences):
    snapshot = torch_run(kind="snapshot")
    del snapshot.run["exit_code"]
    assert differences(torch_run(), snapshot) == []


def test_a_setting_alone_is_no_difference(differences):
    changed = torch_run(environment=[{"name": "LD_LIBRARY_PATH", "value": "/unused"}])
    assert differences(torch_run(), changed) == []


def test_an_incomplete_trace_is_not_called_the_same(tmp_path, shown):
    cut = torch_run()
    cut.add("gaps", detail="some records were lost")
    text = shown("diff", torch_run().write(tmp_path / "a"), cut.write(tmp_path / "b"))
    assert "incomplete" in text.splitlines()[0] and "some records were lost" in text


def test_it_takes_two_traces(trace):
    assert cudatrace("diff", torch_run().write(trace)).returncode == 2
    result = cudatrace("diff", trace, "absent.trace")
    assert result.returncode == 2 and "absent.trace" in result.stderr


def test_runs_that_miss_different_libraries_differ(project, other_project, tmp_path, shown):
    first = project.trace(tmp_path / "a", "libone.so.1")
    text = shown("diff", first, project.trace(tmp_path / "b", "libtwo.so.1"), status=1)
    assert "In A, error: opener needs libone.so.1" in text
    assert "In B, error: opener needs libtwo.so.1" in text
    shown("diff", first, other_project.trace(tmp_path / "c", "libone.so.1"))


def test_runs_that_only_ended_differently_say_so(tmp_path, shown):
    crashed = torch_run(exit_signal=11)
    del crashed.run["exit_code"]
    text = shown("diff", torch_run().write(tmp_path / "a"), crashed.write(tmp_path / "b"), status=1)
    assert "ended differently (A: exit status 0; B: killed by SIGSEGV)." in text.splitlines()[0]
