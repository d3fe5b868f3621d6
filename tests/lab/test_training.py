"""A real training run has the same loss and the same peak of memory when traced."""

import pytest

from lab import environment
from lab.home import PROGRAMS
from support.footprint import Footprints
from support.harness import CUDATRACE, METER, run

pytestmark = [pytest.mark.lab, pytest.mark.quick]


def test_batches_of_varying_size_from_workers(tmp_path):
    command = [environment("pip-cu124") / "bin/python", PROGRAMS / "train_batches.py"]
    with Footprints(METER) as memory:
        untraced = run(*memory.untraced, *command)
        traced = run(*memory.traced, CUDATRACE, "-q", "-o", tmp_path / "run.trace", *command)
        assert untraced.stdout.startswith("loss "), untraced.stderr
        assert (traced.returncode, traced.stdout) == (0, untraced.stdout), traced.stderr
    print(f"{traced.stdout}peak KB, untraced and traced: {memory.peaks_kb}")
