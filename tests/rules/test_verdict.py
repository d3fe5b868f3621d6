"""A failure that no rule explains is said to be one, and nothing is blamed for it."""

import json

import pytest

from support.environments import write
from support.standins import NEW_SYMBOL, install_extension, install_torch

PROBES = """
import ctypes, torch
try:
    ctypes.CDLL("libfastloader.so.1")
except OSError:
    pass
"""


@pytest.mark.parametrize(
    "ending",
    ["raise SystemExit(4)", "ctypes.string_at(0)", "raise RuntimeError('CUDA error: whatever')"],
)
def test_an_unexplained_failure(env, diagnose, ending):
    install_torch(env)
    result = diagnose(env.python, PROBES + ending)
    assert result.faults == []
    assert "no known cause matches" in result.text
    assert "libfastloader.so.1" in result.text
    assert "libraries are fine" not in result.text


@pytest.mark.parametrize(
    "ending",
    [
        "raise ValueError('the batch is empty')",
        "assert 1 == 2, 'wrong shape'",
        "open('/no/cuda/gpu_data.json')",
        "{}['device']",
        "object()._cache",
        "raise TypeError('torch.sort() got an unexpected keyword')",
        "raise RuntimeError('Kernel size cannot be greater than the input size')",
        "raise ValueError('unknown file extension')",
        "raise ValueError('unknown operator in the formula')",
    ],
)
def test_the_programs_own_bug(env, diagnose, ending):
    install_torch(env)
    result = diagnose(env.python, f"import torch\n{ending}")
    assert result.faults == []
    assert "libraries are fine" in result.text
    after_a_failed_load = diagnose(env.python, PROBES + ending)
    assert after_a_failed_load.faults == []
    assert "a reason of its own" in after_a_failed_load.text
    assert "libraries are fine" not in after_a_failed_load.text


def test_a_dormant_fault_is_not_blamed_for_the_programs_own_bug(env, diagnose):
    install_torch(env)
    install_extension(env, symbols=[NEW_SYMBOL])
    result = diagnose(env.python, "import torchvision\nraise ValueError('the batch is empty')")
    assert result.faults == [("extension-torch-mismatch", "warning")]
    assert "a reason of its own" in result.text


def test_a_suspect_yields_to_a_known_cause(env, diagnose):
    install_torch(env)
    install_extension(env, "alpha", "1.0", requires=["torch<2"])
    install_extension(env, "beta", "1.0", symbols=[NEW_SYMBOL])
    result = diagnose(env.python, "import alpha, beta\nraise ImportError('beta has no operators')")
    assert [(f["severity"], f["title"].split()[0]) for f in result.findings[:2]] == [
        ("error", "beta"),
        ("warning", "alpha"),
    ]


def test_the_programs_exception_counts_before_an_earlier_childs(env, diagnose):
    child = "[sys.executable, '-c', 'import ctypes; raise RuntimeError(\"no CUDA\")']"
    source = f"import subprocess, sys, ctypes\nsubprocess.run({child})\nraise ValueError('empty')"
    result = diagnose(env.python, source)
    assert result.json["exception"]["type"] == "ValueError"
    assert "libraries are fine" in result.text


@pytest.mark.parametrize(
    ("ending", "severity"),
    [
        ("from os import nothing", "warning"),
        ("raise ValueError('unknown operator in the formula')", "warning"),
        ("raise RuntimeError('No such operator vision::nms')", "error"),
    ],
)
def test_a_dormant_fault_is_blamed_only_for_an_absent_operator(env, diagnose, ending, severity):
    install_torch(env)
    install_extension(env, symbols=[NEW_SYMBOL])
    result = diagnose(env.python, f"import torchvision\n{ending}")
    assert result.faults == [("extension-torch-mismatch", severity)]


@pytest.mark.parametrize(
    ("ending", "severity"),
    [
        ("raise RuntimeError('Engine core initialization failed')", "error"),
        ("raise SystemExit(1)", "error"),
        ("raise RuntimeError('mat1 and mat2 shapes cannot be multiplied')", "warning"),
        ("raise RuntimeError('CUDA out of memory')", "warning"),
        ("import nothing_of_that_name", "warning"),
        ("import os; os.kill(os.getpid(), 9)", "warning"),
    ],
)
def test_a_failure_that_says_little_is_blamed_by_inference(env, diagnose, ending, severity):
    install_torch(env)
    install_extension(env, symbols=[NEW_SYMBOL])
    result = diagnose(env.python, f"import torchvision, _decimal\n{ending}")
    assert result.faults == [("extension-torch-mismatch", severity)]
    assert ("Inferred" in result.text) == (severity == "error")


WORKER = r'Caught it.\nTraceback (most recent call last):\n  File "w.py", line 1\n    f()\n'


@pytest.mark.parametrize(
    ("wrapper", "seen"),
    [
        ("raise RuntimeError('setup failed') from error", "OSError: CUDA is odd"),
        ("raise RuntimeError('setup failed') from None", "RuntimeError: setup failed"),
        (f"raise RuntimeError('{WORKER}OSError: CUDA is odd') from None", "OSError: CUDA is odd"),
    ],
)
def test_you_saw_the_innermost_line_that_was_shown(env, diagnose, wrapper, seen):
    source = f"try: raise OSError('CUDA is odd')\nexcept OSError as error: {wrapper}"
    assert f"You saw {seen}" in diagnose(env.python, source).text


def install_tool(env, source):
    files = [write(env.site / "tool" / "__init__.py", source)]
    env.record("tool", "1.2", files)


def test_a_package_that_fails_to_import_is_named(env, diagnose):
    install_tool(env, "raise RuntimeError('boom')")
    result = diagnose(env.python, "import tool")
    assert result.faults == [("package-failed", "error")]
    assert "pip's tool 1.2" in result.title
    assert diagnose(env.python, "try: import tool\nexcept RuntimeError: pass").faults == []


def test_a_failure_inside_a_package_names_it_and_blames_nothing(env, diagnose):
    install_tool(env, "def fit(step): step(); raise ValueError('no rows')")
    inside = diagnose(env.python, "import tool; tool.fit(print)")
    assert inside.faults == []
    assert "failed inside pip's tool 1.2" in inside.text
    in_a_callback = diagnose(env.python, "import tool; tool.fit(lambda: 1 / 0)")
    assert "libraries are fine" in in_a_callback.text


LOGS = """
import logging
def serve(step):
    try: step()
    except Exception: logging.exception("!")
"""


@pytest.mark.parametrize(
    ("program", "is_trouble"),
    [
        ("import server, tool; server.serve(tool.fit)", True),
        ("import server; server.serve(server.probe)", False),
        ("import server; server.serve(lambda: __import__('absent'))", False),
    ],
)
def test_a_logged_error_counts_unless_it_was_a_probe(env, diagnose, program, is_trouble):
    install_tool(env, "def fit(): raise RuntimeError('CUDA is odd')")
    write(env.site / "server.py", LOGS + "def probe(): raise RuntimeError('CUDA is odd')")
    assert ("No problems" not in diagnose(env.python, program).text) == is_trouble


def test_an_absent_module_is_named_with_the_python_that_lacks_it(env, diagnose):
    verdict = diagnose(env.python, "import absent").json["verdict"]
    assert verdict == f"The program imports 'absent', which {env.python} does not find."


def test_a_bug_in_the_users_editable_project_is_their_own(env, diagnose, tmp_path):
    checkout = tmp_path / "project"
    write(checkout / "mine" / "__init__.py", "def fit(): raise ValueError('no rows')")
    info = env.record("mine", "0.1", [write(env.site / "mine.pth", f"{checkout}\n")])
    link = {"url": checkout.as_uri(), "dir_info": {"editable": True}}
    write(info / "direct_url.json", json.dumps(link))
    assert "a reason of its own" in diagnose(env.python, "import mine; mine.fit()").text
