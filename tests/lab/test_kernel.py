"""`pid` on a real Jupyter kernel agrees with a traced run of the same imports."""

import json
import shlex

import pytest

from lab.case import Case
from support.harness import CUDATRACE, report

pytestmark = pytest.mark.lab

CELL = "import torch, torchvision"
COMPARED = ("component", "version", "origin", "package", "found_by")


def cuda_libraries(document):
    rows = [row for row in document["libraries"] if row["component"]]
    return {row["path"]: [row[field] for field in COMPARED] for row in rows}


@pytest.mark.parametrize("env", ["pip-cu124", "conda-cu118"])
def test_pid_agrees_with_a_traced_run(env, set_up, tmp_path):
    home = set_up(Case("kernel", f"python -c '{CELL}'", env=env, history="pip install ipykernel"))
    home.record(tmp_path / "trace")
    traced = cuda_libraries(report(tmp_path / "trace"))
    assert "cudart" in [row[0] for row in traced.values()]

    ask = shlex.join(["python", "ask_kernel.py", CELL, str(CUDATRACE), "pid", "--json"])
    kernel = json.loads(home.check(ask))
    assert cuda_libraries(kernel) == traced
    assert not any(row["found_by_observed"] for row in kernel["libraries"])
    assert all(finding["severity"] == "note" for finding in kernel["findings"])
