import pytest

from support.harness import cudatrace, cudatrace_json, report
from support.sketch import Sketch, torch_run

PREFIX = Sketch().prefix


def passes(trace, *specs):
    result = cudatrace("check", *(f"--require={spec}" for spec in specs), trace)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0


@pytest.mark.parametrize(
    ("spec", "met"),
    [
        ("cudart=12", True),
        ("cudart=12.4", True),
        ("cudart==12.4.127", True),
        ("cudart=12.4.12", False),
        ("cudart=1", False),
        ("cudart=12.4.127.5", False),
        ("cudart!=12.4", False),
        ("cudnn>=9.1", True),
        ("cudnn>=9.10", False),
        ("cudnn>9.1", False),
        ("cudnn>9.0", True),
        ("cudnn<=9.1", True),
        ("cudnn<9.1", False),
        ("cuDNN < 10", True),
        ("cudnn>=9.1.0.70", False),
        ("libcudnn.so.9>=9", True),
        ("cudart@conda", True),
        ("cudart@pip", False),
        (f"cublas@{PREFIX}", True),
        (f"cublas@{PREFIX}/lib/", True),
        (f"cublas@{PREFIX[:-1]}", False),
        ("nccl>=2", False),
        ("nccl!=2", False),
        ("nccl@conda", False),
        ("no-jit", True),
    ],
)
def test_each_form_of_requirement(trace, spec, met):
    assert passes(torch_run().write(trace), spec) == met


def test_a_failure_shows_what_was_required_and_what_loaded(trace, shown):
    text = shown("check", "--require", "cudart=11.8", torch_run().write(trace), status=1)
    assert "required cudart 11.8; loaded 12.4.127" in text.splitlines()[0]
    assert f"{PREFIX}/lib/libcudart.so.12" in text


def test_every_copy_must_meet_it_but_private_ones(trace):
    sketch = torch_run()
    sketch.cuda("cudart", "11.8", "/x", path="/x/vision.libs/libcudart.faf08d9a.so.11.0")
    assert passes(sketch.write(trace), "cudart=12.4")
    sketch.cuda("cudart", "11.8", "/opt/old")
    assert not passes(sketch.write(trace), "cudart=12.4")


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("cudart=12", True), ("cudart<13", True), ("cudart=11", False), ("cudart>=12.1", False)],
)
def test_a_soname_gives_the_major_version_and_no_more(trace, spec, expected):
    assert passes(torch_run(cudart=None).write(trace), spec) == expected


@pytest.mark.parametrize("spec", ["cudart=12", "cudart>=0", "cudart<99", "cudart!=1"])
def test_an_unknown_version_never_passes(trace, spec):
    sketch = Sketch()
    sketch.load("/opt/libcudart.so")
    assert not passes(sketch.write(trace), spec)


@pytest.mark.parametrize(
    ("outcome", "module", "met"),
    [
        ("sass", {}, True),
        ("jit", {}, False),
        ("jit_cached", {}, False),
        ("jit", {"observed": False}, False),
        ("jit", {"made_at_run_time": True}, True),
    ],
)
def test_no_jit(trace, outcome, module, met):
    sketch = torch_run()
    sketch.gpu_code(
        "/x/libops.so", outcome, "sm_90" if outcome == "sass" else "compute_89", **module
    )
    assert passes(sketch.write(trace), "no-jit") == met


@pytest.mark.parametrize("specs", [[], ["no-jit"], ["cudart=12.4"]])
def test_an_incomplete_trace_proves_no_absence(trace, specs):
    sketch = torch_run()
    sketch.add("gaps", detail="some records were lost")
    assert not passes(sketch.write(trace), *specs)


def test_a_folder_may_be_relative_or_a_link(project, tmp_path, trace):
    project.trace(trace)
    (tmp_path / "link").symlink_to(project.new.parent)
    assert cudatrace("check", "--require", "cudart@./link", trace, cwd=tmp_path).returncode == 0
    assert not passes(trace, f"cudart@{project.old.parent}")


def test_an_error_fails_the_gate_unless_it_is_ignored(project, trace, shown):
    finding = report(project.trace(trace, search="nowhere"))["findings"][0]
    assert finding["title"] in shown("check", trace, status=1)
    assert "ignored" in shown("check", "--ignore", finding["id"], trace)


def test_a_warning_fails_the_gate_only_on_request(project, tmp_path, trace, shown):
    (tmp_path / "libcudart.so.11.0").symlink_to(project.new)
    project.trace(trace, "libcudart.so.11.0", search=str(tmp_path))
    assert [finding["severity"] for finding in report(trace)["findings"]][:1] == ["warning"]
    shown("check", trace)
    shown("check", "--fail-on", "warning", trace, status=1)


def test_among_many_traces_the_one_that_fails_is_named(tmp_path):
    for rank in range(4):
        torch_run("12.1.105" if rank == 2 else "12.4.127", rank=rank).write(
            tmp_path / f"{rank}.trace"
        )
    result = cudatrace_json("check", "--require", "cudart=12.4", tmp_path, status=1)
    assert result["passed"] is False and result["verdict"].endswith("in rank 2 on node1")


def test_a_trace_that_cannot_be_read_is_bad_input_and_no_pass(tmp_path):
    torch_run().write(tmp_path / "0.trace")
    (tmp_path / "1.trace").write_text("not a trace")
    result = cudatrace("check", tmp_path)
    assert result.returncode == 2 and "check failed" in result.stdout and "1.trace" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["--require", "cudnn"], "quoted for the shell"),
        (["--require", "=12"], "write it as"),
        (["--require", "cudart=twelve"], "numbers with dots"),
        (["--require", "cudart=12."], "numbers with dots"),
        (["--require", "cudart~=12"], "compare with"),
        (["--require", "cudart@condo"], "Did you mean conda?"),
        (["--require", "cuda>=12.4"], "write cudart>=12.4"),
        (["--fail-on", "note"], "error or warning"),
        (["--ignore", "library-shadowd"], "Did you mean library-shadowed?"),
    ],
)
def test_bad_usage_is_explained(trace, arguments, hint):
    result = cudatrace("check", *arguments, torch_run().write(trace))
    assert result.returncode == 2 and hint in result.stderr and not result.stdout


def test_a_python_module_named_as_a_component_is_not_that_component(trace, shown):
    sketch = torch_run()
    for module in ("nvrtc", "cublas", "driver"):
        sketch.load(path := f"/site/binding/{module}.cpython-311-x86_64-linux-gnu.so")
        sketch.file(path, origin="pip")
    assert passes(sketch.write(trace), "cublas=12.4", "cublas@conda")
    assert not passes(trace, "nvrtc@pip")
    assert "driver never loaded" in shown("why", "driver", trace)
    assert "/site/binding/nvrtc." in shown("why", "nvrtc.cpython-311-x86_64-linux-gnu.so", trace)


def test_a_snapshot_cannot_show_that_there_was_no_jit(trace):
    assert passes(torch_run(kind="snapshot").write(trace), "cudart=12.4")
    assert not passes(trace, "no-jit")


def test_an_imported_package_is_not_said_never_to_have_loaded(trace, shown):
    text = shown("check", "--require", "torch=2.5", torch_run().write(trace), status=1)
    assert "torch is a Python package" in text
