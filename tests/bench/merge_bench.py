"""`cudatrace report` on the traces of 100 and of 1,000 ranks, each a real import of torch.

One job has a single odd rank. In the other every rank differs, so that nothing folds. The sizes
take turns, and time is CPU time. Memory is the peak resident size, which never falls below that of
the Python that measures it.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from lab import environment
from support.harness import CUDATRACE, read_trace, record, run, write_trace

MEASURE = Path(__file__).with_name("measure.py")
SMALL, LARGE = 100, 1000
ROUNDS = 3
MOST_RATIO = 11
MOST_MEGABYTES = 300
ODD_RANK = 42

JOBS = {
    "one odd rank": lambda rank: "12.1.105" if rank == ODD_RANK else "12.4.127",
    "all differ": lambda rank: f"12.4.{rank}",
}


def write_job(folder, records, ranks, version_of):
    folder.mkdir()
    cudart = next(file for file in records["files"] if file.get("component") == "cudart")
    for rank in range(ranks):
        records["run"][0] |= {"rank": rank, "host": f"node{rank // 8}"}
        cudart["version"] = version_of(rank)
        write_trace(folder / f"{rank}.trace", records)
    return folder


def merge(folder, form):
    cost = folder.with_suffix(".json")
    result = run(sys.executable, MEASURE, cost, CUDATRACE, "report", "--format", form, folder)
    if result.returncode != 0 or "differs from" not in result.stdout:
        sys.exit(f"the merge of {folder} named no odd rank: {result.stderr}")
    return json.loads(cost.read_text())


def compare(folders, form):
    """The median seconds for each folder, and the highest memory."""
    rounds = [[merge(folder, form) for folder in folders] for _ in range(ROUNDS)]
    seconds = [
        statistics.median(cost["cpu"] for cost in costs) for costs in zip(*rounds, strict=True)
    ]
    return *seconds, max(cost["memory"] for costs in rounds for cost in costs)


def main(scratch):
    record(
        scratch / "torch",
        environment("pip-cu124") / "bin/python",
        "-c",
        "import torch, torchvision",
    )
    records = read_trace(scratch / "torch")
    print(f"{'JOB':14}{'FORMAT':8}{SMALL:>8}{LARGE:>8}{'RATIO':>7}{'MEMORY':>10}")
    met = True
    for job, version_of in JOBS.items():
        folders = [
            write_job(scratch / f"{job} {ranks}", records, ranks, version_of)
            for ranks in (SMALL, LARGE)
        ]
        for form in ("text", "json"):
            small, large, memory = compare(folders, form)
            print(
                f"{job:14}{form:8}{small:7.2f}s{large:7.2f}s{large / small:7.1f}{memory:7.0f} MB",
                flush=True,
            )
            met &= large / small <= MOST_RATIO and memory < MOST_MEGABYTES
    if not met:
        sys.exit(f"missed: a ratio of at most {MOST_RATIO}, in under {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
