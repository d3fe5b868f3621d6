"""`cudatrace inspect` beside cuobjdump, both listing the images of real libraries.

The two take turns, with the file in the page cache. Memory is the peak resident size, which is an
upper bound on the heap: it includes the mapped pages of the library, and never falls below the
size of this script's own process.
"""

import os
import statistics
import subprocess
import sys
import time

from lab import library
from support.cuobjdump import LIBRARIES, listing_command
from support.harness import CUDATRACE

ROUNDS = 3
LEAST_SPEEDUP = 20
MOST_MEGABYTES = 100


def measure(command, file):
    """Seconds of wall time, and peak megabytes."""
    # Each time, because cuobjdump's gigabytes can push the file out of the page cache.
    subprocess.run(["cat", file], stdout=subprocess.DEVNULL, check=True)
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed on {file}")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def compare(file):
    """For inspect and for cuobjdump, the median time and the highest memory."""
    commands = [[CUDATRACE, "inspect", file], listing_command(file)]
    rounds = [[measure(command, file) for command in commands] for _ in range(ROUNDS)]
    return [
        (statistics.median(seconds for seconds, _ in runs), max(memory for _, memory in runs))
        for runs in zip(*rounds, strict=True)
    ]


def main():
    print(f"{'LIBRARY':58}{'INSPECT':>18}{'CUOBJDUMP':>19}{'FASTER':>8}")
    missed = []
    for source, pattern in LIBRARIES:
        file = library(source, pattern)
        (ours, our_memory), (theirs, their_memory) = compare(file)
        name = f"{source} {file.name}"
        print(
            f"{name:58}{ours * 1000:7.1f} ms {our_memory:4.0f} MB"
            f"{theirs * 1000:8.0f} ms {their_memory:4.0f} MB{theirs / ours:7.0f}x",
            flush=True,
        )
        if theirs / ours < LEAST_SPEEDUP or our_memory >= MOST_MEGABYTES:
            missed.append(name)
    target = f"at least {LEAST_SPEEDUP} times faster, in under {MOST_MEGABYTES} MB"
    if missed:
        sys.exit(f"Not {target}: {', '.join(missed)}")
    print(f"All are {target}.")


if __name__ == "__main__":
    main()
