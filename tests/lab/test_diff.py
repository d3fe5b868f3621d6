"""`diff` of a healthy run and a broken one, in two home folders, leads with the cause."""

import dataclasses

import pytest

from lab.case import CASES
from support.harness import cudatrace

pytestmark = pytest.mark.lab

CAUSES = {
    "pip-torchvision-too-new": "torchvision",
    "pip-old-nvjitlink-on-path": "nvJitLink",
    "pip-nccl-cu12-over-cu13": "nccl",
    "uv-cudnn-parts-from-another-env": "cudnn",
    "conda-cuda-torchvision-on-cpu-torch": "torchvision",
    "conda-nccl-downgraded": "nccl",
}


@pytest.mark.parametrize(("name", "cause"), CAUSES.items())
def test_diff_leads_with_the_cause(name, cause, set_up, tmp_path):
    broken = CASES[name]
    healthy = dataclasses.replace(broken, also={}, history="", bashrc="")
    assert set_up(healthy).record(tmp_path / "good").returncode == 0
    assert set_up(broken).record(tmp_path / "bad").returncode != 0
    result = cudatrace("diff", tmp_path / "good", tmp_path / "bad")
    assert result.returncode == 1, result.stderr
    assert cause.lower() in result.stdout.partition("\n\n")[0].lower(), result.stdout


@pytest.mark.parametrize("name", ["healthy-pip", "healthy-conda", "pip-torchvision-too-new"])
def test_two_runs_differ_in_nothing(name, set_up, tmp_path):
    home = set_up(CASES[name])
    home.record(tmp_path / "first")
    home.record(tmp_path / "second")
    set_up(CASES[name]).record(tmp_path / "elsewhere")
    for other in ("second", "elsewhere"):
        result = cudatrace("diff", tmp_path / "first", tmp_path / other)
        assert result.returncode == 0, result.stdout + result.stderr
