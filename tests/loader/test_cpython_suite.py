"""A slice of CPython's own tests has the same results traced and untraced."""

import re
import sys

import pytest

from support.footprint import Footprints
from support.harness import METER, run

pytestmark = pytest.mark.slow

# What comes nearest to the tracer: loading, processes, signals, threads, descriptors, audit hooks
# and tracebacks.
FILES = """
    audit cmd_line_script ctypes exceptions faulthandler fcntl fork1 gc import importlib mmap
    os popen posix pty resource runpy select subprocess sys threading traceback tracemalloc
    wait3 wait4"""
RESULT = re.compile(r'<testcase name="([^"]+)"[^>]*>(?:<(skipped|failure|error))?')


def results(path):
    return dict(RESULT.findall(path.read_text()))


@pytest.mark.parametrize("file", FILES.split())
@pytest.mark.parametrize("mode", ["both", "preload"])
def test_cpythons_own_tests_end_alike(make_tracer, mode, file):
    if run(sys.executable, "-c", "import test.test_popen").returncode != 0:
        pytest.skip("needs CPython's tests (Debian: libpython3-testsuite)")
    tracer = make_tracer("host", mode)
    command = [sys.executable, "-m", "test", f"test_{file}", "--junit-xml"]
    untraced, traced = tracer.folder / "untraced.xml", tracer.folder / "traced.xml"
    with Footprints(METER) as memory:
        tracer.untraced(*command, untraced, meter=memory.untraced)
        outcome = tracer.traced(*command, traced, meter=memory.traced)
    assert "" in results(untraced).values(), "nothing passed untraced"
    assert results(traced) == results(untraced), outcome.stdout + outcome.stderr
