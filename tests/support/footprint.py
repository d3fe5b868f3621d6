"""Checks that a command uses memory in the same way traced and untraced.

The GPU bundle holds a copy of this file: use only Python 3.8's standard library.
"""

import tempfile
from pathlib import Path

GROWTH = 0.02
# The tracer's own pages, and the file pages that the kernel maps ahead, which vary between runs.
ALLOWANCE_KB = 2048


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
            (peak, heap), (traced_peak, traced_heap) = untraced[program], traced[program]
            self.peaks_kb[program] = peak, traced_peak
            assert heap == traced_heap, f"{program}: [heap] {heap} untraced, {traced_heap} traced"
            assert traced_peak <= peak * (1 + GROWTH) + ALLOWANCE_KB, (
                f"{program} peaks at {peak} KB untraced, and {traced_peak} KB traced"
            )


def _read(log):
    """For each program's name, the highest peak of its processes, and whether any had a [heap]."""
    programs = {}
    for line in log.read_text(errors="replace").splitlines():
        peak, heap, path = line.split(" ", 2)
        name = Path(path).name
        highest, any_heap = programs.get(name, (0, False))
        programs[name] = max(highest, int(peak)), any_heap or heap == "1"
    return programs
