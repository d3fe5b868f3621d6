"""Traces that the first release stored. They are never recorded again, and must always open."""

from support.harness import ROOT, report

FIXTURES = ROOT / "tests/fixtures/format-1"


def test_a_healthy_run_opens_whole():
    seen = report(FIXTURES / "healthy-conda.trace")
    [cudart] = [row for row in seen["libraries"] if row["component"] == "cudart"]
    assert seen["complete"]
    assert len(seen["libraries"]) == 200
    assert (cudart["version"], cudart["origin"], cudart["package"], cudart["found_by"]) == (
        "11.8.89",
        "conda",
        "cudatoolkit",
        "rpath",
    )
    assert "system" in [rival["origin"] for rival in cudart["rivals"]]


def test_a_failed_run_keeps_its_cause():
    seen = report(FIXTURES / "conda-torchvision-too-new.trace")
    assert seen["complete"]
    assert seen["exit"] == {"code": 1, "signal": None}
    assert seen["exception"]["message"] == "operator torchvision::nms does not exist"
    assert seen["findings"][0]["id"] == "extension-torch-mismatch"
    assert "VariableInfo" in " ".join(seen["findings"][0]["evidence"])
