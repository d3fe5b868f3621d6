"""How the cost grows with a job: loads, processes, and a cluster's long search path."""

import argparse
import shutil
import tempfile
from pathlib import Path

from overhead_bench import interleave, measure, median

from support.harness import CUDATRACE, compile_c, read_trace

OPENER = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    char name[64];
    for (int index = 0; index < atoi(words[1]); index++) {
        sprintf(name, "libcopy%d.so", index);
        void *library = dlopen(name, RTLD_NOW);
        if (!library || dlclose(library)) return 1;
    }
}"""
SPAWNER = 'for each in $(seq "$0"); do ls >/dev/null; done'


def compare_sizes(folder, name, rounds, small, variant):
    variants = {size: variant(str(size)) for size in (small, 10 * small)}
    few, many = (median(runs, "cpu") for runs in interleave(folder, variants, rounds).values())
    print(f"{name}: {small} take {few:.3f}s of CPU, {10 * small} take {many / few:.1f} times that")


def compare_growth(folder, rounds, pairs=1000, processes=100):
    library = compile_c(folder / "library.so", "int answer;", "-shared", "-fPIC")
    for index in range(10 * pairs):
        shutil.copy(library, folder / f"libcopy{index}.so")
    opener = compile_c(folder / "opener", OPENER, "-ldl", f"-Wl,-rpath,{folder}")
    tracer = [CUDATRACE, "-o", folder / "sized.trace"]
    cases = {
        "dlopen and dlclose, untraced": (pairs, lambda size: ([], [opener, size])),
        "dlopen and dlclose, recording": (pairs, lambda size: (tracer, [opener, size])),
        "dlopen and dlclose, with report": (pairs, lambda size: ([], [*tracer, opener, size])),
        "processes, with report": (
            processes,
            lambda size: ([], [*tracer, "sh", "-c", SPAWNER, size]),
        ),
    }
    for name, (small, variant) in cases.items():
        compare_sizes(folder, name, rounds, small, variant)


def run_cluster_job(folder, processes):
    modules = [folder / f"software/Module{index}/1.2.3-GCCcore-12.3.0/lib" for index in range(30)]
    for module in modules:
        module.mkdir(parents=True)
    loaded = ["env", f"LD_LIBRARY_PATH={':'.join(map(str, modules))}"]
    trace, size = folder / "job.trace", folder / "size"
    script = f'{SPAWNER}; stat -c %s "$CUDATRACE_RECORDS/records" >{size}'
    untraced = measure(folder, loaded, ["sh", "-c", SPAWNER, str(processes)])
    traced = measure(folder, loaded, [CUDATRACE, "-o", trace, "sh", "-c", script, str(processes)])
    reread = measure(folder, [], [CUDATRACE, "report", trace])
    print(f"{processes} processes with {len(modules)} folders on LD_LIBRARY_PATH:")
    print(f"  records {int(size.read_text()) >> 20} MiB, trace {trace.stat().st_size >> 10} KiB")
    print(f"  gaps: {len(read_trace(trace).get('gaps', []))}")
    print(f"  CPU {traced['cpu']:.1f}s, against {untraced['cpu']:.1f}s untraced")
    print(f"  analysis {traced['memory']:.0f} MB; a later report {reread['memory']:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--processes", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        compare_growth(Path(name), options.rounds)
        run_cluster_job(Path(name), options.processes)


if __name__ == "__main__":
    main()
