"""Times a loop of kernel launches, untraced and traced in turn. Run the copy in the bundle."""

import statistics
import sys
import tempfile

from bundle import CUDATRACE, kernels_program, run, working_gpu

LAUNCHES = 200_000
ROUNDS = 15


def nanoseconds_per_launch(command):
    process = run(*command, LAUNCHES)
    if process.returncode:
        sys.exit(process.stderr)
    return float(process.stdout)


def main():
    arch, kernels = working_gpu(), kernels_program("sass")
    if not kernels:
        sys.exit("FAILED: the bundle was built on a machine with no nvcc and CUPTI")
    with tempfile.TemporaryDirectory() as folder:
        traced = [CUDATRACE, "-q", "-o", f"{folder}/trace"]
        commands = {
            "untraced": [kernels],
            "untraced again": [kernels],  # shows the noise
            "traced": [*traced, kernels],
            "--no-audit": [*traced, "--no-audit", kernels],
        }
        times = {name: [] for name in commands}
        for _ in range(ROUNDS):
            for name, command in commands.items():
                times[name].append(nanoseconds_per_launch(command))
    print(f"{LAUNCHES} launches on {arch}, the median of {ROUNDS} rounds")
    base = statistics.median(times["untraced"])
    for name, samples in times.items():
        median = statistics.median(samples)
        print(f"{name:15}{median:8.1f} ns {median / base - 1:+7.2%}")


if __name__ == "__main__":
    main()
