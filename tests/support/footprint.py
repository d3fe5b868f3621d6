"""Checks that a command uses memory in the same way traced and untraced.

The GPU bundle holds a copy of this file: use only Python 3.8's standard library.
"""

import tempfile
from collections import namedtuple
from pathlib import Path

GROWTH = 0.02
ALLOWANCE_KB = 2048  # for the tracer's own pages

Process = namedtuple("Process", "peak files heap")


class Footprints:
    """`with Footprints(meter) as memory:` run one command behind the words `memory.untraced`, and
    one behind `memory.traced`. Leaving the block compares each program's peak and its [heap].
    """

    def __init__(self, meter):
        self._folder = tempfile.TemporaryDirectory()
        self.untraced = [meter, Path(self._folder.name, "untraced")]
        self.traced = [meter, Path(self._folder.name, "traced")]
        self.peaks_kb = {}

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        with self._folder:
            if not error:
                self._compare(_read(self.untraced[1]), _read(self.traced[1]))

    def _compare(self, untraced, traced):
        programs = untraced.keys() & traced.keys()
        assert programs, f"no program was measured both ways: {untraced}, {traced}"
        for program in programs:
            before, after = max(untraced[program]), max(traced[program])
            self.peaks_kb[program] = before.peak, after.peak
            heaps = [any(process.heap for process in run[program]) for run in (untraced, traced)]
            assert heaps[0] == heaps[1], f"{program}: [heap] untraced and traced: {heaps}"
            # How much of a file the kernel maps depends on what earlier runs left in its cache.
            growth = after.peak - before.peak - max(0, after.files - before.files)
            assert growth <= before.peak * GROWTH + ALLOWANCE_KB, (
                f"{program} peaks at {before.peak} KB untraced, and {after.peak} KB traced"
            )


def _read(log):
    """The processes of each program, by its name."""
    programs = {}
    for line in log.read_text(errors="replace").splitlines():
        *numbers, path = line.split(" ", 3)
        programs.setdefault(Path(path).name, []).append(Process(*map(int, numbers)))
    return programs
