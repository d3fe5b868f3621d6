"""The JSON fields in the documentation are those that the commands print."""

import re

import pytest

from lab.fixtures import FIXTURES
from manual.pages import prose
from support.environments import ISOLATED, Environment
from support.fatbins import fatbin, saved
from support.harness import ROOT, cudatrace_json, report
from support.sketch import torch_run
from support.standins import install_torch


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def names_in(text):
    return {name for span in re.findall(r"`([^`]+)`", text) for name in re.findall(r"\w+", span)}


def assert_described(keys, text):
    first_cells = "".join(re.findall(r"^\| (`[^|]+)", text, re.MULTILINE))
    assert keys - names_in(text) == set(), "printed, and not documented"
    assert names_in(first_cells) - keys == set(), "documented, and not printed"


@pytest.fixture
def gpu_run(tmp_path):
    sketch = torch_run(rank=0)
    sketch.fail()
    sketch.file(sketch.python, static_cudart=True)
    sketch.add("driver", path="/lib/libcuda.so.1")
    sketch.add("gpus", name="NVIDIA H100")
    sketch.add("gpu_compilers", kind="nvrtc", path="/x/libnvrtc.so.12")
    sketch.gpu_code("/x/libops.so", "sass", "sm_90")
    return sketch.write(tmp_path / "gpu.trace")


def test_report_and_the_commands_that_share_its_page(gpu_run, tmp_path):
    failed = FIXTURES / "pip-old-nvjitlink-on-path.trace"
    env = Environment(tmp_path / "env")
    install_torch(env)
    outputs = [
        report(gpu_run, failed),
        cudatrace_json("why", "nvJitLink", failed),
        cudatrace_json("check", failed, status=1),
        cudatrace_json("diff", gpu_run, failed, status=1),
        cudatrace_json("doctor", "--static", "--gpu", "A100,V100", env.prefix, env=ISOLATED),
    ]
    assert_described(keys_of(outputs), prose(ROOT / "docs/json.md"))


def test_inspect(tmp_path):
    saved(tmp_path / "whole.fatbin", fatbin("sm_90"))
    saved(tmp_path / "cut.fatbin", fatbin("sm_90")[:-9])
    output = cudatrace_json("inspect", "--gpu", "H100", tmp_path)
    for file in output["files"]:
        file.update(images=None, counts=None)  # their keys are data
    text = prose(ROOT / "docs/inspect.md").split("## JSON")[1].split("\n## ")[0]
    assert_described(keys_of(output), text)
