"""A failure that no rule explains is said to be one, and nothing is blamed for it."""

import pytest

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
    result = diagnose(env.python, PROBES + ending)
    assert result.faults == []
    assert "libraries are fine" in result.text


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
