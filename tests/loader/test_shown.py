"""Errors that were caught and yet shown, and look-alikes that nobody saw."""

import sys

import pytest

from support.environments import ISOLATED, write

from .test_python import python, script  # noqa: F401

# ruff: noqa: F811

LIBRARY = """
def fail(*_):
    try:
        {}["key"]
    except KeyError as error:
        raise RuntimeError("the device is gone") from error
"""
CAUGHT = """
import logging, sys, traceback, library
try:
    library.fail()
except RuntimeError as error:
    {}
print("carried on")
"""


@pytest.fixture(autouse=True)
def library(script):
    return write(script.folder / "library.py", LIBRARY)


def shown(outcome):
    """Who showed what, in every process."""
    errors = [error for record in outcome.records["pythons"] for error in record.get("shown", [])]
    return [(error.get("shown_by", "program"), error["message"]) for error in errors]


def places(error):
    return [(frame["file"], frame["function"], frame["line"]) for frame in error["frames"]]


def test_an_exception_and_its_cause_carry_their_frames(script, python, library):
    write(script.folder / "setup.py", "import library\nlibrary.fail()")
    source = """import importlib
try:
    importlib.import_module("setup")
except RuntimeError:
    raise ValueError from None
"""
    _, record = script(python, source)
    main, setup = str(script.folder / "main.py"), str(script.folder / "setup.py")
    assert places(record["exception"]) == [(main, "<module>", 5)]
    context, cause = record["exception"]["causes"]
    assert places(context) == [
        (main, "<module>", 3),
        (setup, "<module>", 2),
        (str(library), "fail", 6),
    ]
    assert context["hidden"] and cause["hidden"] and "shown" not in record


def test_a_long_traceback_keeps_both_ends(script, python):
    source = "import library\ndef down(n):\n    down(n - 1) if n else library.fail()\ndown(500)"
    error = script(python, source)[1]["exception"]
    functions = [function for _, function, _ in places(error)]
    assert functions == ["<module>", *["down"] * 62, "fail"]
    assert "hidden" not in error["causes"][0]


def test_each_way_to_show_an_error_is_recorded(script, python):
    ways = {
        "logging.exception('failed')": "log",
        "logging.error('failed: %s', error)": "log",
        "logging.warning(f'failed: {error}')": "log",
        "logging.error(traceback.format_exc())": "log",
        "traceback.print_exc()": "program",
        "print(traceback.format_exc())": "program",
    }
    for way, shower in ways.items():
        outcome, record = script(python, CAUGHT.format(way))
        assert shown(outcome) == [(shower, "the device is gone")], way
        (error,) = record["shown"]
        assert error["causes"][0]["type"] == "KeyError" and error["time_ns"] > 0
        assert places(error)[-1][1] == "fail" and "exception" not in record


def test_an_error_that_nobody_saw_is_not(script, python):
    ways = """
    import inspect, io, unittest
    saved = traceback.format_exc()
    traceback.extract_tb(error.__traceback__), inspect.trace(), open(__file__).close()
    traceback.print_exc(file=io.StringIO())
    logging.basicConfig(level=logging.DEBUG, stream=io.StringIO())
    logging.debug("optional", exc_info=True)
    logging.info("optional: %s", error)
    logging.warning("using the slow path")
    unittest.TestCase().assertRaises(RuntimeError, library.fail)
    """
    assert shown(script(python, CAUGHT.format(ways))[0]) == []


def test_an_error_logged_after_its_handler_is_the_one_recorded(script, python):
    source = CAUGHT.format("saved = error") + (
        "try:\n    1 / 0\nexcept ArithmeticError:\n    logging.error('late', exc_info=saved)"
    )
    assert shown(script(python, source)[0]) == [("log", "the device is gone")]


@pytest.mark.parametrize("worker", ["threading.Thread", "multiprocessing.Process"])
def test_a_worker_that_dies_is_recorded(script, python, worker):
    source = f"""
import library, multiprocessing, threading
if __name__ == "__main__":
    {worker}(target=library.fail, name="worker").start()
"""
    assert shown(script(python, source)[0]) == [("worker", "the device is gone")]


@pytest.mark.parametrize("ending", ["raise", "pass"])
def test_a_traceback_handed_to_a_parent_counts_if_the_parent_shows_it(script, python, ending):
    source = f"""
import library, concurrent.futures
if __name__ == "__main__":
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        error = pool.submit(library.fail).exception()
    try:
        raise error
    except RuntimeError:
        {ending}
"""
    expected = [("worker", "the device is gone")] if ending == "raise" else []
    assert shown(script(python, source)[0]) == expected


def test_unittest_shows_failures_but_not_skips_or_expected_errors(script, python):
    source = """
import library, unittest
class Tests(unittest.TestCase):
    def test_error(self): library.fail()
    def test_failure(self): self.fail("wrong")
    def test_raises(self): self.assertRaises(ValueError, int, "x")
    def test_skip(self): self.skipTest("no device")
    @unittest.expectedFailure
    def test_known(self): 1 / 0
unittest.defaultTestLoader.loadTestsFromTestCase(Tests).run(unittest.TestResult())
"""
    assert shown(script(python, source)[0]) == [("test", "the device is gone"), ("test", "wrong")]


@pytest.mark.parametrize(
    ("file", "source", "expected"),
    [
        ("test_it.py", "def test_it(): library.fail()", 1),
        ("test_it.py", "library.fail()", 1),
        ("conftest.py", "library.fail()", 1),
        ("test_it.py", "def test_it(): pytest.raises(RuntimeError, library.fail)", 0),
        ("test_it.py", "def test_it(): pytest.importorskip('absent')", 0),
    ],
    ids=["test", "collection", "conftest", "raises", "skip"],
)
def test_pytest(script, file, source, expected):
    tracer = script.tracer
    write(tracer.folder / file, f"import library, pytest\n{source}")
    outcome = tracer.traced(sys.executable, "-m", "pytest", env=ISOLATED)
    assert shown(outcome) == [("test", "the device is gone")] * expected


def test_a_flood_of_errors_leaves_few_and_spares_a_rare_one(script):
    source = """
import library, logging, os, threading
logging.basicConfig(filename=os.devnull)
def log(function, *arguments):
    try:
        function(*arguments)
    except Exception:
        logging.exception("failed")
for request in range(300):
    log(int, f"request {request}")
    log(open, "/absent/" + "x" * (request % 50))
log(library.fail)
for line in range(300):
    log(exec, "\\n" * line + "1 / 0")
threading.Thread(target=library.fail, name="worker").start()
"""
    outcome, record = script(sys.executable, source)
    types = [error["type"] for error in record["shown"]]
    assert types[:6] == ["ValueError", *["FileNotFoundError"] * 4, "RuntimeError"]
    assert len(types) == 257 and shown(outcome)[-1] == ("worker", "the device is gone")


def test_watching_runs_none_of_the_programs_code_and_keeps_nothing_alive(script, python):
    source = """
import logging, weakref
calls = []
class Odd(Exception):
    def __getattribute__(self, name):
        calls.append(name)
        return super().__getattribute__(name)
    def __str__(self):
        calls.append("str")
        return "odd"
class Tensor:
    pass
def step(tensor):
    raise Odd(tensor)
def serve():
    tensor = Tensor()
    alive = weakref.ref(tensor)
    try:
        step(tensor)
    except Odd as error:
        logging.exception("failed: %s", error)
    del tensor
    print(alive(), calls)
serve()
"""
    outcome, record = script(python, source)
    assert outcome.stdout.startswith("None") and record["shown"][0]["type"] == "Odd"


def test_a_console_shows_its_errors(script, python):
    source = "import code\ncode.InteractiveConsole().push('raise OSError(-1, \"odd\")')"
    assert shown(script(python, source)[0]) == [("notebook", "[Errno -1] odd")]


def test_a_ctrl_c_during_the_hook_is_not_lost(script, python):
    # No bytecode runs between the signal and the audit event.
    source = """
import _thread, functools, sys
error = OSError(2, "absent")
steps = [_thread.interrupt_main, functools.partial(sys.audit, "sys.excepthook", 0, 0, error, 0)]
try:
    list(map(functools.partial.__call__, map(functools.partial, steps)))
except KeyboardInterrupt:
    print("interrupted")
"""
    outcome, record = script(python, source)
    assert outcome.stdout == "interrupted\n" and record["exception"]["type"] == "FileNotFoundError"


def test_a_group_leads_to_its_first_member(script, python):
    source = """
class Group(Exception): pass
raise getattr(__builtins__, "ExceptionGroup", Group)("tasks", [OSError("first"), KeyError()])
"""
    (cause,) = script(python, source)[1]["exception"]["causes"]
    assert cause["message"] == "first"
