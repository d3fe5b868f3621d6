"""The audit hook, in every CPython that can be found."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.environments import ISOLATED, write
from support.harness import run

PYENV = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
HOOKED = ["3.8", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.14t"]


def find_python(version):
    """The real program: a pyenv shim would add a dozen shells to each trace."""
    candidates = [*PYENV.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")]
    for candidate in filter(None, candidates):
        result = run(candidate, "-c", "import ctypes, sys; print(sys.executable)")
        if result.returncode == 0:
            return result.stdout.strip()
    pytest.skip(f"needs Python {version}")


@pytest.fixture(scope="module", params=[*HOOKED, "system"])
def python(request):
    if request.param != "system":
        return find_python(request.param)
    return "/usr/bin/python3" if os.path.exists("/usr/bin/python3") else sys.executable


@pytest.fixture
def script(make_tracer):
    """Runs a script traced and untraced, and gives the outcome and its interpreter's record."""
    tracer = make_tracer("host", "preload")

    def run_script(python, source, *options, env=None):
        write(tracer.folder / "main.py", source)
        outcome = tracer.compare(python, *options, "main.py", env=ISOLATED | (env or {}))
        return outcome, outcome.records.get("pythons", [None])[0]

    run_script.tracer, run_script.folder = tracer, tracer.folder
    return run_script


def modules_of(record):
    return {module["name"]: module["file"] for module in record["modules"]}


def test_the_interpreter_and_its_top_level_imports_are_recorded(script, python):
    site = script.folder / "sité"
    write(site / "alpha/__init__.py", "from . import inner")
    write(site / "alpha/inner.py")
    write(site / "beta.py")
    write(site / "broken/__init__.py", "raise ImportError")
    source = f"""
import importlib, os, platform, sys
sys.path.insert(0, {str(site)!r})
import alpha
importlib.import_module("beta")
try:
    import broken
except ImportError:
    print(platform.python_version(), sys.prefix, flush=True)
os._exit(0)
"""
    outcome, record = script(python, source)
    assert outcome.stdout == f"{record['version']} {record['prefix']}\n"
    assert record["executable"] == python and record["search_path"][0] == str(site)
    modules = modules_of(record)
    assert modules["alpha"] == str(site / "alpha/__init__.py")
    assert modules["beta"] == str(site / "beta.py")
    assert modules["broken"] == str(site / "broken/__init__.py")
    assert "inner" not in modules and "exception" not in record


def test_the_uncaught_exception_is_recorded_with_its_causes(script, python):
    module = write(
        script.folder / "helper.py",
        """
class Refused(Exception):
    pass

def fail():
    try:
        open("/no/such/file")
    except OSError:
        raise Refused("no luck\\né") from None
""",
    )
    outcome, record = script(python, "import helper\nhelper.fail()")
    exception = record["exception"]
    assert outcome.status == 1
    assert (exception["type"], exception["message"]) == ("helper.Refused", "no luck\né")
    assert exception["file"] == str(module)
    (cause,) = exception["causes"]
    assert cause["type"] == "FileNotFoundError"
    assert cause["message"] == "[Errno 2] No such file or directory: '/no/such/file'"


def test_none_of_the_users_code_runs(script, python):
    source = """
import sys, types

def spy(self, *arguments):
    print("the user's code ran")
    return "spy"

class Lazy(types.ModuleType):
    __getattribute__ = spy

class Meta(type):
    __getattribute__ = spy

class Argument:
    __str__ = __repr__ = spy

class Odd(Exception, metaclass=Meta):
    __str__ = spy
    args = property(spy)

sys.modules.update({"lazy": Lazy("lazy"), "none": None, 3: Argument()})
sys.path += [Argument(), "\\ud800"]
sys.excepthook = lambda *arguments: None
exec(compile("", "/x/lazy.py", "exec"))
exec(compile("", "/x/\\udcff.py", "exec"))
error = Odd("text", 7, Argument())
error.__context__ = error
raise error
"""
    outcome, record = script(python, source)
    assert outcome.stdout == ""
    assert (record["exception"]["type"], record["exception"]["message"]) == ("Odd", "text, 7, ...")


def test_a_ctypes_load_names_the_python_code_behind_it(script, python):
    module = write(
        script.folder / "loader.py",
        "import ctypes\ndef preload():\n    ctypes.cdll.LoadLibrary('libabsent.so')",
    )
    outcome, _ = script(python, "import loader\nloader.preload()")
    load = outcome.load("libabsent.so")
    assert (load["python_caller"], load["python_function"]) == (str(module), "preload")
    assert load["error"] in outcome.stderr


@pytest.mark.parametrize(
    ("options", "env"),
    [(["-X", "dev"], {}), (["-IXdev"], {}), ([], {"PYTHONMALLOC": "debug"})],
    ids=["dev", "joined", "malloc"],
)
def test_a_debugging_allocator_is_unharmed(script, python, options, env):
    _, record = script(python, "import json, ctypes\nraise KeyError('k')", *options, env=env)
    assert record["exception"]["type"] == "KeyError" and "json" in modules_of(record)


def test_subprocesses_and_forked_workers_are_followed(script, python):
    source = """
import os, subprocess, sys
subprocess.run([sys.executable, "-c", "import colorsys"])
subprocess.run(["true"], env={"PATH": "/no/such/folder:/usr/bin:/bin"})
if os.fork() == 0:
    import keyword, netrc
    os._exit(0)
os.wait()
import fractions
"""
    outcome, parent = script(python, source)
    _, spawned, forked = outcome.records["pythons"]
    assert "colorsys" in modules_of(spawned) and "fractions" in modules_of(parent)
    assert "netrc" in modules_of(forked) and forked["executable"] == python
    assert [process.get("parent") for process in outcome.processes] == [None, 1, 1]
    (gap,) = outcome.gaps
    assert "/true ran untraced" in gap


def test_each_half_of_the_tracer_attaches(host_tracer):
    source = "import ctypes; ctypes.CDLL('libabsent.so')"
    outcome = host_tracer.compare(sys.executable, "-c", source, env=ISOLATED)
    assert outcome.records["pythons"][0]["exception"]["type"] == "OSError"
    assert outcome.load("libabsent.so")["python_function"] == "<module>"


@pytest.mark.parametrize("version", ["2.7", "3.6", "3.7"])
def test_an_older_python_is_unharmed(script, version):
    outcome, record = script(find_python(version), "import ctypes\nctypes.CDLL('libabsent.so')")
    assert "exception" not in (record or {})
    assert outcome.load("libabsent.so")["error"] in outcome.stderr


def test_the_hook_keeps_no_reference_to_a_module_or_its_file(script, python):
    source = """
import sys, json
code = compile("pass", "/elsewhere/json.py", "exec")
counts = lambda: (sys.getrefcount(json), sys.getrefcount(json.__file__))
before = counts()
for _ in range(100):
    exec(code, {})
print(counts() == before)
"""
    outcome, record = script(python, source)
    assert outcome.stdout == "True\n" and "json" in modules_of(record)
