"""Real failures that something caught and showed: a notebook, pytest, a server, a worker."""

import json
import shlex

import pytest

from lab.case import Case
from lab.home import temporary_home
from support.harness import CUDATRACE, read_trace, report
from support.python_layer import install_python_layer

pytestmark = pytest.mark.lab

NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled"
NO_NMS = "RuntimeError: operator torchvision::nms does not exist"
ASK = "import torch; torch.ones(2).cuda()"
AS_JSON = "import cudatrace, json; print(json.dumps(cudatrace.report().json))"
TRACED, UNTRACED = "cudatrace-train", "python3"


def notebook_home(env, history):
    with temporary_home(Case("caught", "", env=env, history=history)) as home:
        install_python_layer(next(home.prefix.glob("lib/python3.??/site-packages")))
        home.check("python -m cudatrace.kernel")
        yield home


@pytest.fixture(scope="module")
def cpu_torch():
    yield from notebook_home("conda-cpu", "pip install ipykernel pytest loguru")


@pytest.fixture(scope="module")
def broken_torchvision():
    history = "uv pip install ipykernel\nuv pip install --no-deps torchvision==0.23.0"
    yield from notebook_home("uv-cu126", history)


def run_cells(home, kernel, *cells):
    return json.loads(home.check(shlex.join(["python", "run_cells.py", kernel, *cells])))


def first_finding(document):
    return next(((row["id"], row["severity"]) for row in document["findings"]), None)


def traced(home, command):
    home.shell(f"{CUDATRACE} -q -o run.trace {command}")
    return home.path / "run.trace"


@pytest.mark.parametrize("kernel", [TRACED, UNTRACED])
def test_a_cpu_torch_is_named_in_a_notebook(cpu_torch, kernel):
    before, asked, after = run_cells(cpu_torch, kernel, f"import torch; {AS_JSON}", ASK, AS_JSON)
    assert asked["error"] == NO_CUDA
    assert all(row["severity"] == "note" for row in json.loads(before["stdout"])["findings"])
    assert first_finding(json.loads(after["stdout"])) == ("cpu-only-framework", "error")


@pytest.mark.parametrize(
    "command",
    [
        "pytest test_gpu.py",
        "python serve_model.py",
        "python -c 'import loguru, torch; loguru.logger.catch(lambda: torch.ones(2).cuda())()'",
    ],
    ids=["pytest", "server", "loguru"],
)
def test_a_cpu_torch_is_named_where_its_error_was_caught(cpu_torch, command):
    (cpu_torch.path / "test_gpu.py").write_text(f"def test_gpu():\n    {ASK}\n")
    document = report(traced(cpu_torch, command))
    assert first_finding(document) == ("cpu-only-framework", "error")
    assert NO_CUDA in document["findings"][0]["saw"]


def test_a_spawned_workers_error_has_its_own_frames(cpu_torch):
    (cpu_torch.path / "spawn.py").write_text(
        "import torch\ndef work(rank): torch.ones(2).cuda()\n"
        "if __name__ == '__main__': torch.multiprocessing.spawn(work)"
    )
    trace = traced(cpu_torch, "python spawn.py")
    (error,) = [e for python in read_trace(trace)["pythons"] for e in python.get("shown", [])]
    assert (error["shown_by"], error["frames"][-1]["function"]) == ("worker", "_lazy_init")
    assert first_finding(report(trace)) == ("cpu-only-framework", "error")


def test_torchs_own_caught_errors_are_not_shown(cpu_torch):
    (cpu_torch.path / "breaks.py").write_text(
        "import torch, torchvision\n"
        "torch.compile(lambda x: print(x.item()), backend='eager')(torch.ones(1))\n"
        "try: torch.ones(2).cuda()\nexcept AssertionError: pass"
    )
    trace = traced(cpu_torch, "python breaks.py")
    assert report(trace)["exit"]["code"] == 0
    assert not any("shown" in python for python in read_trace(trace)["pythons"])


@pytest.mark.parametrize("kernel", [TRACED, UNTRACED])
def test_a_broken_torchvision_is_named_in_a_notebook(broken_torchvision, kernel):
    magic = "%cudatrace" if kernel == TRACED else "import cudatrace\n%cudatrace"
    from_outside = f"import os\n!{CUDATRACE} pid --json {{os.getpid()}}"
    failed, shown, outside = run_cells(
        broken_torchvision, kernel, "import torchvision", magic, from_outside
    )
    assert failed["error"] == NO_NMS
    for form in "text/plain", "text/html":
        assert "torchvision 0.23.0" in shown[form] and NO_NMS in shown[form]
    assert json.loads(outside["stdout"])["findings"][0]["id"] == "extension-torch-mismatch"


def test_a_traced_kernel_survives_an_interrupt_and_refuses_a_wrong_option(broken_torchvision):
    stopped, after, refused = run_cells(
        broken_torchvision, TRACED, "interrupt", "6 * 7", "%cudatrace --loud"
    )
    assert stopped["error"].startswith("KeyboardInterrupt") and after == {"text/plain": "42"}
    assert "not --loud" in refused["stderr"]
