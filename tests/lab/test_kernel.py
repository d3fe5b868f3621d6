"""`pid` on a real Jupyter kernel agrees with a traced run of the same imports."""

import json
import shlex

import pytest

from lab.case import Case
from support.harness import CUDATRACE, read_trace, report

pytestmark = pytest.mark.lab

CELL = "import torch, torchvision"
COMPARED = ("component", "version", "origin", "package", "found_by")


def cuda_libraries(document):
    rows = [row for row in document["libraries"] if row["component"]]
    return {row["path"]: {field: row[field] for field in COMPARED} for row in rows}


@pytest.mark.parametrize("env", ["pip-cu124", "conda-cu118"])
def test_pid_agrees_with_a_traced_run(env, set_up, tmp_path):
    home = set_up(Case("kernel", f"python -c '{CELL}'", env=env, history="pip install ipykernel"))
    home.record(tmp_path / "trace")
    traced = cuda_libraries(report(tmp_path / "trace"))
    assert "cudart" in [row["component"] for row in traced.values()]

    ask = shlex.join(["python", "ask_kernel.py", CELL, str(CUDATRACE), "pid", "--json"])
    kernel = json.loads(home.check(ask))
    seen = cuda_libraries(kernel)
    # A running process does not show who called dlopen, so that rule may be unknown, never wrong.
    for load in read_trace(tmp_path / "trace")["loads"]:
        path = load.get("path")
        if load.get("kind") == "dlopen" and path in seen and seen[path]["found_by"] is None:
            traced[path]["found_by"] = None
    assert seen == traced
    assert not any(row["found_by_observed"] for row in kernel["libraries"])
    assert all(finding["severity"] == "note" for finding in kernel["findings"])
