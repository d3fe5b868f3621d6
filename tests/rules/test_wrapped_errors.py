"""A fault is blamed on its evidence, whatever the program makes of the error."""

import copy

import pytest

from support.harness import ROOT, read_trace, report, write_trace

TRACES = sorted((ROOT / "tests/fixtures/lab").glob("*.trace"))
PROGRAM = "/home/user/program.py"
# Nothing but the error's own words tells these from a run that works. A library that ctypes misses
# leaves the same loads as in healthy-optional-mpi-caught-then-exit.
KNOWN_ONLY_FROM_THE_ERROR = {
    "bitsandbytes-older-than-triton",
    "dgl-has-no-library-for-this-torch",
    "diffusers-older-than-its-hub",
    "extension-built-without-gpu-or-arch-list",
    "faiss-built-for-numpy1",
    "faiss-cpu-asked-for-a-gpu",
    "flash-attn-build-isolation",
    "gensim-older-than-scipy",
    "jax-refuses-a-newer-jaxlib",
    "jwt-over-pyjwt",
    "lightgbm-wheel-without-cuda",
    "mmcv-lite-has-no-ops",
    "mpi4py-without-an-mpi",
    "old-opencv-over-a-newer-one",
    "openslide-without-its-library",
    "pandas-built-for-numpy1",
    "pydantic-bundled-by-another-python",
    "pythonpath-of-another-python",
    "pyvips-without-libvips",
    "tensorflow-probability-without-tf-keras",
    "transformers-with-a-later-tokenizers",
    "triton-finds-no-compiler",
    "unexplained-failure-in-an-import",
    "uv-build-isolation",
}


def raised_by_the_program(message, time_ns):
    frames = [{"file": PROGRAM, "function": "<module>", "line": 9}]
    return dict(type="RuntimeError", message=message, file=PROGRAM, frames=frames, time_ns=time_ns)


def wrapped(records, python):
    inner = python["exception"]
    causes = [{key: inner[key] for key in inner if key not in ("causes", "time_ns")}]
    python["exception"] = raised_by_the_program("model setup failed", inner["time_ns"])
    python["exception"]["causes"] = causes + inner.get("causes", [])


def vague(records, python):
    time_ns = python["exception"]["time_ns"]
    python["exception"] = raised_by_the_program("Engine core initialization failed", time_ns)


def in_a_child(records, python):
    child = next(process for process in records["processes"] if process["id"] == python["process"])
    first = records["processes"][0]
    parent = {**first, "id": len(records["processes"]) + 1, "pid": first["pid"] - 1}
    records["processes"].append(parent)
    records["run"][0]["pid"] = parent["pid"]
    (first if child.get("parent") else child)["parent"] = parent["id"]
    launcher = {**copy.deepcopy(python), "process": parent["id"], "modules": [], "shown": []}
    vague(records, launcher)
    launcher["exception"]["time_ns"] += 1
    records["pythons"].append(launcher)


def alarms(trace):
    findings = report(trace)["findings"]
    return [(f["id"], f["severity"]) for f in findings if f["severity"] != "note"]


def failing_pythons(records):
    return [python for python in records.get("pythons", []) if "exception" in python]


@pytest.mark.parametrize(
    "trace", [t for t in TRACES if failing_pythons(read_trace(t))], ids=lambda t: t.stem
)
def test_a_disguised_error_changes_no_blame(trace, tmp_path):
    before = alarms(trace)
    records = read_trace(trace)
    for disguise in (wrapped, vague, in_a_child):
        changed = copy.deepcopy(records)
        for python in failing_pythons(changed):
            disguise(changed, python)
        path = write_trace(tmp_path / f"{disguise.__name__}.trace", changed)
        if disguise is vague and trace.stem in KNOWN_ONLY_FROM_THE_ERROR:
            assert "libraries are fine" not in report(path)["verdict"]
        else:
            assert alarms(path)[:1] == before[:1], disguise.__name__


@pytest.mark.parametrize(("disguise", "inferred"), [(wrapped, False), (vague, True)])
def test_blame_that_no_error_bears_out_is_called_inferred(tmp_path, disguise, inferred):
    records = read_trace(ROOT / "tests/fixtures/lab/pip-torchvision-too-new.trace")
    disguise(records, *failing_pythons(records))
    finding = report(write_trace(tmp_path / "changed.trace", records))["findings"][0]
    assert (finding["severity"], finding["inferred"]) == ("error", inferred)


@pytest.mark.parametrize("trace", [t for t in TRACES if "healthy" in t.stem], ids=lambda t: t.stem)
def test_a_vague_error_raises_no_alarm_in_a_healthy_run(trace, tmp_path):
    records = read_trace(trace)
    run = records["run"][0]
    run.pop("exit_signal", None)
    run["exit_code"] = 1
    error = raised_by_the_program("Engine core initialization failed", run["duration_ns"])
    records.setdefault("pythons", [{"process": 1}])[0]["exception"] = error
    changed = write_trace(tmp_path / "vague.trace", records)
    assert alarms(changed) == []
    assert "libraries are fine" not in report(changed)["verdict"]
