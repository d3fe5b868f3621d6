"""`python -m lab.fixtures [CASE...]` records the traces that test_replay.py checks."""

import socket
import sys

import zstandard

from support.harness import CUDATRACE, ROOT, trace_text

from .case import CASES
from .home import temporary_home
from .store import lab_root

FIXTURES = ROOT / "tests/fixtures/lab"
SMALLEST = 19


def fixture_path(case):
    return FIXTURES / f"{case.name}.trace"


def neutralize(text, home):
    """Takes the recording machine's own names out of a trace."""
    for private, neutral in (
        (home.path, "/home/user"),
        (lab_root(), "/opt/lab"),
        (CUDATRACE.parent.parent, "/opt/cudatrace"),
        (f'"{socket.gethostname()}"', '"node"'),
    ):
        text = text.replace(str(private), neutral)
    return text


def record_fixture(case):
    with temporary_home(case) as home:
        trace = home.path / "trace"
        home.record(trace)
        text = neutralize(trace_text(trace), home)
    fixture_path(case).write_bytes(zstandard.compress(text.encode(), SMALLEST))


if __name__ == "__main__":
    FIXTURES.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or CASES:
        print(name, flush=True)
        record_fixture(CASES[name])
