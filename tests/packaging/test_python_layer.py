"""`python -m cudatrace` and `cudatrace.report()`."""

import json
import os
import sys

import pytest

from support.environments import ISOLATED, write
from support.harness import CUDATRACE, compile_library, cudatrace, read_trace, record, run
from support.python_layer import install_python_layer

pytestmark = pytest.mark.usefixtures("layer")


@pytest.fixture
def layer(tmp_path, monkeypatch):
    monkeypatch.chdir(install_python_layer(tmp_path))


def python(*arguments, env=None, **options):
    return run(sys.executable, *arguments, env=ISOLATED | (env or {}), **options)


def test_the_module_is_the_command():
    assert python("-m", "cudatrace", "--help").stdout == cudatrace("--help").stdout
    assert python("-m", "cudatrace", "-q", "sh", "-c", "exit 7").returncode == 7
    assert python("-m", "cudatrace", "-q", "sh", "-c", "kill $$").returncode == -15


def test_the_module_leaves_no_mark_of_python_on_the_program():
    show = ["-q", "sh", "-c", 'grep SigIgn /proc/self/status; echo "$LC_CTYPE|$ODD"']
    plain = {"LANG": "C", "LC_ALL": None, "LC_CTYPE": None, "ODD": "a=\udcff"}
    expected = run(CUDATRACE, *show, env=plain).stdout
    assert expected.endswith("\n|a=\udcff\n")
    assert python("-m", "cudatrace", *show, env=plain).stdout == expected


@pytest.mark.parametrize("traced", [False, True], ids=["untraced", "traced"])
def test_report_describes_this_process_in_three_forms(tmp_path, trace, traced):
    library = compile_library(tmp_path / "<b>" / "libcudart.so.12")
    source = f"""
import ctypes, json, cudatrace
ctypes.CDLL({str(library)!r})
report = cudatrace.report(verbose=True)
print(json.dumps([str(report), report._repr_html_(), report.json]))
"""
    result = record(trace, sys.executable, "-c", source) if traced else python("-c", source)
    text, frame, document = json.loads(result.stdout)
    (row,) = [row for row in document["libraries"] if row["component"] == "cudart"]
    assert row["path"] == str(library) and document["findings"] == []
    assert ("Read from /proc" in text) != traced
    assert "libcudart.so.12" in text and "libcudart.so.12" in frame
    assert frame.count("<") == 2 and "&lt;b&gt;" not in frame


def test_an_untraced_prompt_gives_its_last_error_as_the_tracer_would(tmp_path, trace):
    write(
        tmp_path / "ops.py",
        """import ctypes
class Broken(Exception): pass
try:
    ctypes.CDLL("libabsent.so")
except OSError:
    raise Broken("é") from None""",
    )
    session = "import ops\nimport cudatrace._state as s, json; print(json.dumps(s.interpreter()))"
    state = write(tmp_path / "state", record(trace, sys.executable, "-i", input=session).stdout)
    (recorded,) = read_trace(trace)["pythons"]
    cudatrace("pid", "-o", trace, os.getpid(), env={"CUDATRACE_PYTHON_STATE": state})
    (told,) = read_trace(trace)["pythons"]
    for field in "type", "message", "file", "frames", "causes":
        assert told["shown"][0][field] == recorded["exception"][field]
    for field in "executable", "version", "prefix", "search_path":
        assert told[field] == recorded[field]


def test_report_wakes_no_lazy_module_and_takes_any_file_name():
    source = """
import sys, types, cudatrace
class Lazy(types.ModuleType):
    def __getattribute__(self, name):
        print("woken")
sys.modules.update(lazy=Lazy("lazy"), none=None)
sys.path.append("\\udcff")
print(cudatrace.report().json["complete"])
"""
    assert python("-c", source).stdout == "True\n"


def test_the_kernel_command_says_what_it_lacks():
    result = python("-S", "-m", "cudatrace.kernel")
    assert result.returncode == 1 and "needs the package ipykernel" in result.stderr
