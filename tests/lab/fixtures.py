"""`python -m lab.fixtures [CASE...]` records the traces that test_replay.py checks."""

import os
import re
import sys

import zstandard

from support.harness import CUDATRACE, ROOT, trace_text

from .case import CASES
from .home import temporary_home
from .store import lab_root

FIXTURES = ROOT / "tests/fixtures/lab"
COMPRESSION_LEVEL = 19
NEUTRAL_FIELDS = {"host": "node", "user": "user", "kernel": "6.1.0"}
# pip hands these to the children that build a package.
REGISTRY_VARIABLES = ("PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL")


def fixture_path(case):
    return FIXTURES / f"{case.name}.trace"


def neutralize(text, home):
    """Takes the recording machine's own names out of a trace."""
    for private, neutral in (
        (home, "/home/user"),
        (lab_root(), "/opt/lab"),
        (CUDATRACE.parent.parent, "/opt/cudatrace"),
    ):
        text = text.replace(str(private), neutral)
    for registry in filter(None, map(os.environ.get, REGISTRY_VARIABLES)):
        text = text.replace(registry, "/srv/registry")
    for field, neutral in NEUTRAL_FIELDS.items():
        text = re.sub(f'"{field}":"[^"]*"', f'"{field}":"{neutral}"', text, count=1)
    return text


def record_fixture(case):
    with temporary_home(case) as home:
        trace = home.path / "trace"
        home.record(trace)
        text = neutralize(trace_text(trace), home.path)
    fixture_path(case).write_bytes(zstandard.compress(text.encode(), COMPRESSION_LEVEL))


if __name__ == "__main__":
    FIXTURES.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or CASES:
        print(name, flush=True)
        record_fixture(CASES[name])
