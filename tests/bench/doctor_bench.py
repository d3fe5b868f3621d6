"""`cudatrace doctor --static` beside `pip check`, on one torch environment.

The two take turns, with the files in the page cache. Memory is the peak resident size, which
includes the mapped pages of the libraries.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from lab.catalog import environment
from support.harness import CUDATRACE

ROUNDS = 9
MOST_MEGABYTES = 100


def measure(command: list[Path | str]) -> tuple[float, float, float]:
    """Seconds of wall time and of CPU time, and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    seconds = time.perf_counter() - start
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    python = environment("pip-cu124") / "bin/python"
    commands: dict[str, list[Path | str]] = {
        "doctor --static --gpu H100": [CUDATRACE, "doctor", "--static", "--gpu", "H100", python],
        "pip check": [python, "-m", "pip", "check"],
    }
    rounds = [[measure(command) for command in commands.values()] for _ in range(ROUNDS + 1)][1:]
    costs = [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
    for name, (wall, cpu, memory) in zip(commands, costs, strict=True):
        print(f"{name:28}{wall:6.2f} s wall{cpu:6.2f} s CPU{memory:5.0f} MB")
    (ours, _, our_memory), (theirs, _, _) = costs
    if ours > theirs or our_memory >= MOST_MEGABYTES:
        sys.exit(f"doctor is slower than pip check, or takes {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
