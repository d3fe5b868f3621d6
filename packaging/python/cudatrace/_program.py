"""The cudatrace program."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

PROGRAM = str(Path(__file__).absolute().parent / "bin" / "cudatrace")


class Error(RuntimeError):
    """The program refused. The message is its own."""


def output_of(*arguments: str, **variables: str) -> str:
    environment = {**os.environ, **variables}
    # The tools that the analysis runs must not show up in this process's own trace.
    environment.pop("CUDATRACE_RECORDS", None)
    result = subprocess.run(
        [PROGRAM, *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if result.returncode != 0:
        raise Error(result.stderr.strip() or f"cudatrace ended with status {result.returncode}")
    return result.stdout
