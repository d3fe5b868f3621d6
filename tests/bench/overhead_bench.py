"""What tracing `import torch, torchvision` costs, beside the other ways to find out."""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lab import environment
from support.harness import CUDATRACE, read_trace

MEASURE = [sys.executable, "-S", Path(__file__).with_name("measure.py")]
IMPORTS = "import torch, torchvision"


def measure(folder, outside, inside):
    """The cost of `inside`, which runs under `outside`."""
    result = folder / "cost.json"
    command = [*outside, *MEASURE, result, *inside]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return json.loads(result.read_text())


def interleave(folder, variants, rounds):
    """Each round runs every variant once, in a new order, so that drift touches all alike."""
    costs = {name: [] for name in variants}
    order, shuffler = list(variants), random.Random(0)
    for _ in range(rounds + 1):
        shuffler.shuffle(order)
        for name in order:
            costs[name].append(measure(folder, *variants[name]))
    return {name: runs[1:] for name, runs in costs.items()}


def median(runs, key):
    return statistics.median(run[key] for run in runs)


def added(runs, baseline, key):
    """The median over rounds, and about two standard errors of it."""
    changes = [100 * (run[key] / base[key] - 1) for run, base in zip(runs, baseline, strict=True)]
    low, middle, high = statistics.quantiles(changes)
    return f"{middle:+.1f}% ±{1.86 * (high - low) / len(changes) ** 0.5:.1f}"


def compare_with_peers(folder, python, rounds):
    program, trace = [python, "-c", IMPORTS], folder / "torch.trace"
    variants = {
        "untraced": ([], program),
        "cudatrace, recording": ([CUDATRACE, "-q", "-o", "/dev/null"], program),
        "cudatrace, with report": ([], [CUDATRACE, "-o", trace, *program]),
        "LD_DEBUG=libs": (["env", "LD_DEBUG=libs"], program),
        "torch.utils.collect_env": ([], [python, "-m", "torch.utils.collect_env"]),
    }
    if shutil.which("strace"):
        variants["strace -f"] = ([], ["strace", "-f", "-o", folder / "strace.log", *program])
    else:
        print("strace is not installed, so it is left out")
    costs = interleave(folder, variants, rounds)
    base = costs["untraced"]
    print(f"{'':26}{'wall':>8}{'added':>15}{'CPU':>9}{'added':>15}{'memory added':>15}")
    for name, runs in costs.items():
        print(
            f"{name:26}{median(runs, 'wall'):7.2f}s{added(runs, base, 'wall'):>15}"
            f"{median(runs, 'cpu'):8.2f}s{added(runs, base, 'cpu'):>15}"
            f"{median(runs, 'memory') - median(base, 'memory'):+12.1f} MB"
        )
    # Within one run, so that the program's own noise drops out.
    program_seconds = read_trace(trace)["run"][0]["duration_ns"] / 1e9
    after = costs["cudatrace, with report"][-1]["wall"] - program_seconds
    print(f"analysis and report, last run: {after:.3f}s, {100 * after / program_seconds:.1f}%")
    print(f"trace: {trace.stat().st_size / 1000:.0f} KB")


def count_instructions(folder, python):
    def count(outside):
        valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
        log = f"--cachegrind-out-file={folder}/cachegrind.%p"
        # Idle BLAS threads spin for a time, not for a count.
        fixed = ["env", "PYTHONHASHSEED=0", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"]
        # valgrind counts each byte of a `rep movsb` as an instruction, so memcpy is kept off it.
        fixed.append("GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x40000000")
        command = [*fixed, *outside, *valgrind, log, python, "-c", IMPORTS]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        return int(re.findall(r"I\s+refs:\s+([\d,]+)", output)[-1].replace(",", ""))

    with ThreadPoolExecutor() as pool:
        untraced, traced = pool.map(count, [[], [CUDATRACE, "-q", "-o", folder / "counted.trace"]])
    print(f"instructions: {untraced:,} untraced, {100 * (traced / untraced - 1):+.2f}% recording")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", default="pip-cu124", help="a name in the lab's catalog")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--instructions", action="store_true", help="count them, and time nothing")
    options = parser.parse_args()
    python = environment(options.environment) / "bin/python"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.instructions:
            count_instructions(folder, python)
        else:
            compare_with_peers(folder, python, options.rounds)


if __name__ == "__main__":
    main()
