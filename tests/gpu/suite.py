"""Runs the tests that need a real GPU. Use the copy in the bundle: see docs/gpu.md."""

import argparse
import os
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import checks
from bundle import working_gpu

ARCHIVE = "gpu-traces.tar.gz"
TOOLS = ["nvcc", "torch", "triton", "cupy", "jax"]
RUN_ON_A_CPU = ["torch", "torch_compile", "nccl", "forked_workers", "profiler"]


def short_name(test):
    return test.id().rpartition(".test_")[2]


def parse_options(names):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="TEST")
    parser.add_argument(
        "--without", nargs="+", choices=TOOLS, default=[], help="tools whose absence is no failure"
    )
    parser.add_argument(
        "--rehearse", action="store_true", help="run what torch can on the CPU; confirms nothing"
    )
    return parser.parse_args()


def run_test(test):
    """Its outcome, and what there is to say about it."""
    result = unittest.TestResult()
    test.run(result)
    for outcome, entries in (
        ("failed", result.errors + result.failures),
        ("skipped", result.skipped),
    ):
        if entries:
            return outcome, entries[0][1]
    return "passed", ""


def run_tests(tests, log):
    counts = {"passed": 0, "failed": 0, "skipped": 0}
    for test in tests:
        outcome, detail = run_test(test)
        counts[outcome] += 1
        for stream in sys.stdout, log:
            print(f"{short_name(test)}: {outcome} {detail}".rstrip(), file=stream, flush=True)
    return counts


def pack(folder):
    archive = Path(os.environ.get("CUDATRACE_GPU_TRACES", "."), ARCHIVE).resolve()
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(folder, "gpu-traces")
    print(f"The traces and this log are in {archive}")


def main():
    groups = unittest.defaultTestLoader.loadTestsFromModule(checks)
    tests = {short_name(test): test for group in groups for test in group}
    options = parse_options(list(tests))
    arch = None if options.rehearse else working_gpu()
    chosen = [tests[name] for name in options.only if arch or name in RUN_ON_A_CPU]
    with tempfile.TemporaryDirectory() as folder:
        checks.GpuTest.arch, checks.GpuTest.without = arch, options.without
        checks.GpuTest.traces = Path(folder)
        try:
            with open(Path(folder, "log.txt"), "w") as log:
                counts = run_tests(chosen, log)
        finally:
            pack(folder)
    summary = f"{counts['passed']} of {len(tests)} passed on {arch or 'the CPU'}"
    if counts["failed"] or not counts["passed"]:
        sys.exit(f"FAILED: {counts['failed']} failed; {summary}")
    if not arch:
        print(f"REHEARSED, with no GPU: {summary}")
    else:
        print(f"{'OK' if counts['passed'] == len(tests) else 'IN PART'}: {summary}")


if __name__ == "__main__":
    main()
