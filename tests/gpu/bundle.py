"""Finds what is in the bundle that this file was copied into, and asks whether there is a GPU.

The bundle runs on machines with nothing installed: use only Python 3.8's standard library.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CUDATRACE = HERE / "bin" / "cudatrace"
METER = HERE / "meter"
TIMEOUT = 1800


def run(*command, env=None):
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


def working_gpu():
    """The first GPU's architecture. Exits with the reason when it cannot run a kernel."""
    # In a child, so that this process never starts the driver.
    answer = run(sys.executable, HERE / "workloads.py", "one_kernel")
    if answer.returncode:
        reason = answer.stderr.strip().rpartition("\n")[2] or f"status {answer.returncode}"
        sys.exit(f"FAILED: there is no working GPU, so nothing was run ({reason})")
    return answer.stdout.strip()


def kernels_program(build):
    """A build of kernels.cu. None when the bundle was made with no nvcc and CUPTI."""
    path = HERE / f"kernels-{build}"
    return path if path.exists() else None
