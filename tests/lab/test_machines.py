"""`doctor` on real environments, against what each project says that it supports."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from lab.catalog import environment
from lab.clone import clone
from lab.recipes import install, uv
from lab.store import lab_root
from support.environments import ISOLATED
from support.harness import cudatrace_json, run

pytestmark = pytest.mark.lab

# Each GPU's number, and the first driver that knows it.
GPUS = {
    "P100": (60, 367),
    "V100": (70, 384),
    "T4": (75, 410),
    "A100": (80, 450),
    "A10": (86, 455),
    "L4": (89, 520),
    "RTX 4090": (89, 520),
    "H100": (90, 520),
    "B200": (100, 570),
    "RTX 5090": (120, 570),
}
DRIVERS = (470, 535, 550, 570, 580)
MACHINES = [(gpu, driver) for gpu in GPUS for driver in DRIVERS if driver >= GPUS[gpu][1]]


@dataclass
class Support:
    oldest_driver: int
    oldest_sm: int
    newest_sm: int  # with SASS
    has_ptx: bool = False
    # The GPUs where doctor says no all the same. docs/doctor.md says why.
    without_cudnn: set[str] = field(default_factory=set)

    def verdict(self, gpu, driver):
        sm = GPUS[gpu][0]
        if driver < self.oldest_driver or sm < self.oldest_sm or gpu in self.without_cudnn:
            return "fails"
        return "runs" if sm <= self.newest_sm else "jit" if self.has_ptx else "fails"


# The architectures are those of PyTorch's RELEASE.md and wheel scripts, conda-forge's recipe, and
# each other project's installation guide and build settings. The drivers are NVIDIA's floors.
PUBLISHED = {
    "uv-cu121": Support(525, 50, 90),
    "uv-cu128": Support(525, 70, 120),
    "uv-cu130": Support(580, 75, 120),
    "conda-cu118": Support(450, 35, 89, has_ptx=True, without_cudnn={"B200", "RTX 5090"}),
    "uv-jax": Support(525, 52, 120, without_cudnn={"P100", "V100"}),
    "uv-cupy": Support(525, 50, 120),
    "uv-onnxruntime": Support(525, 52, 89, has_ptx=True),
}


def examine(prefix, *options):
    libraries = ":".join(map(str, prefix.glob("lib/*/site-packages/nvidia/*/lib")))
    # onnxruntime 1.20 asks its users for this.
    variables = {"LD_LIBRARY_PATH": libraries} if "onnxruntime" in prefix.name else {}
    return cudatrace_json("doctor", *options, prefix, env=ISOLATED | variables)


def errors_of(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


@pytest.mark.parametrize("name", PUBLISHED)
def test_verdicts_agree_with_published_support(name):
    gpus = ",".join(f"{gpu}@{driver}" for gpu, driver in MACHINES)
    report = examine(environment(name), "--static", "--gpu", gpus)
    verdicts = dict(zip(MACHINES, (target["verdict"] for target in report["targets"]), strict=True))
    assert verdicts == {machine: PUBLISHED[name].verdict(*machine) for machine in MACHINES}
    assert report["runs_on"]["oldest_driver"] == str(PUBLISHED[name].oldest_driver)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_healthy_environment_has_no_fault(name):
    report = examine(environment(name), "--static", "--gpu", "A100")
    assert [finding for finding in report["findings"] if finding["severity"] != "note"] == []


@pytest.mark.parametrize("name", PUBLISHED)
def test_inspect_agrees(name):
    for gpu, driver in ("P100", 535), ("T4", 580), ("H100", 535), ("B200", 570):
        answer = cudatrace_json("inspect", "--gpu", f"{gpu}@{driver}", environment(name))
        assert answer["verdict"] == PUBLISHED[name].verdict(gpu, driver), (gpu, driver)


def test_moving_torch_alone_is_one_finding_with_a_fix_that_works():
    with tempfile.TemporaryDirectory(dir=lab_root()) as folder:
        prefix = Path(folder) / "train"
        clone(environment("uv-extensions"), prefix)
        assert errors_of(examine(prefix, "--static")) == errors_of(examine(prefix)) == []

        install([uv(), "pip", "install", "--python", prefix, "torch==2.8.0"])
        for options in ["--static"], []:
            (finding,) = errors_of(examine(prefix, *options))
            assert "xformers" in finding["title"] and "torchao" in finding["title"]

        install(["sh", "-ec", "\n".join(finding["fix_commands"])])
        assert errors_of(examine(prefix, "--static")) == []
        (site,) = prefix.glob("lib/*/site-packages")
        for library in site / "xformers/_C.so", site / "torchao/_C.abi3.so":
            load = f"import torch; torch.ops.load_library({str(library)!r})"
            assert run(prefix / "bin/python", "-c", load).returncode == 0
