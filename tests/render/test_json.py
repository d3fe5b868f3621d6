"""The fields that docs/json.md promises."""

from support.harness import report
from support.sketch import TOOLKIT, Sketch, torch_run


def test_a_real_run(project, trace):
    result = report(project.trace(trace, "libcudart.so.12", "?libabsent.so.1", search="new:old"))
    assert result["schema"] == 1 and result["complete"] is True
    assert result["command"] == [str(project.program), "libcudart.so.12", "?libabsent.so.1"]
    assert result["exit"] == {"code": 0, "signal": None}
    (process,) = result["processes"]
    assert process["executable"] == str(project.program)
    (cudart,) = [library for library in result["libraries"] if library["component"]]
    assert cudart.items() >= {
        ("path", str(project.new)),
        ("soname", "libcudart.so.12"),
        ("component", "cudart"),
        ("version", "12.4.127"),
        ("origin", "other"),
        ("package", None),
        ("found_by", "ld_library_path"),
        ("requested_by", str(project.program)),
    }
    assert cudart["pids"] == [process["pid"]]
    assert str(project.old) in [rival["path"] for rival in cudart["rivals"]]
    assert any(library["soname"] == "libc.so.6" for library in result["libraries"])
    (failure,) = result["failed_loads"]
    assert failure["name"] == "libabsent.so.1" and failure["harmless"] is True
    assert "cannot open shared object file" in failure["error"]


def test_what_is_unknown_is_null_and_lists_are_present(trace):
    sketch = Sketch()
    del sketch.run["exit_code"]
    result = report(sketch.write(trace))
    assert result["exit"] == {"code": None, "signal": None}
    assert result["exception"] is None and result["driver"] is None
    for name in ("libraries", "failed_loads", "gpus", "gpu_code", "findings", "gaps", "ranks"):
        assert result[name] == []


def test_a_library_has_a_row_for_each_reason(trace):
    sketch = Sketch()
    path = sketch.cuda("cudart", "12.4.127")["path"]
    for number, rule in ((2, "rpath"), (3, "ld_preload")):
        sketch.add("processes", id=number, parent=1, pid=number * 100)
        sketch.load(path, process=number, found_by=rule)
    rows = [(row["found_by"], row["pids"]) for row in report(sketch.write(trace))["libraries"]]
    assert rows == [("rpath", [100, 200]), ("ld_preload", [300])]


def test_the_gpu_side(trace):
    sketch = torch_run()
    sketch.add(
        "driver", path="/lib/libcuda.so.1", version="575.57", cuda_version="12.9", init_result=0
    )
    sketch.add("gpus", name="NVIDIA H100", arch="sm_90")
    sketch.gpu_code("/x/libops.so", "jit", "compute_89", duration_ns=18_500_000, result=0)
    sketch.gpu_code("/x/libblas.so", "sass", "sm_90", observed=False)
    result = report(sketch.write(trace))
    assert result["driver"].items() >= {("cuda_version", "12.9"), ("init_result", 0)}
    assert result["gpus"] == [{"name": "NVIDIA H100", "arch": "sm_90"}]
    fields = ("outcome", "chosen", "result", "milliseconds", "observed")
    assert [[row[field] for field in fields] for row in result["gpu_code"]] == [
        ["jit", "compute_89", 0, 18.5, True],
        ["sass", "sm_90", None, None, False],
    ]
    assert result["toolkits"][0]["path"] == TOOLKIT


def test_the_failed_load_behind_a_finding_is_not_harmless(project, trace):
    result = report(project.trace(trace, "libcudart.so.12", search="nowhere"))
    assert [failure["harmless"] for failure in result["failed_loads"]] == [False]
    finding = result["findings"][0]
    assert finding["severity"] == "error" and finding["evidence"]
    assert finding["fix"] == ("\n".join(finding["fix_commands"]) or finding["advice"])
