"""Which of a run's errors count: those that it got past do not, and a hidden status hides none."""

import pytest

from support.environments import write

BLAMED = [("requirement-unmet", "error")]
LOGGED = "import logging\ntry: import diffuse\nexcept ImportError: logging.exception('off')\n"
CHILD = "import os, subprocess, sys\nsubprocess.run([sys.executable, {}])\n"
PROBE, WORKER = CHILD.format("'-c', 'import diffuse'"), CHILD.format("'worker.py'")


@pytest.fixture(autouse=True)
def broken_package(env, tmp_path):
    env.record("hub", "1.0", [write(env.site / "hub.py")])
    source = write(env.site / "diffuse.py", "from hub import download")
    env.record("diffuse", "0.25", [source], ["hub<0.26"])
    write(tmp_path / "worker.py", "import diffuse")


def notebook(*cells):
    runs = [f"console.runsource({cell!r}, symbol='exec')" for cell in cells]
    return "\n".join(["import code", "console = code.InteractiveConsole()", *runs])


@pytest.mark.parametrize(
    ("program", "faults"),
    [
        (LOGGED + "open('no-data.csv')", []),
        (LOGGED + "import os; os.kill(os.getpid(), 9)", []),
        (LOGGED + "diffuse.draw()", BLAMED),
        (LOGGED + "raise SystemExit(1)", BLAMED),
        (LOGGED + "import argparse; raise SystemExit(2)", BLAMED),
        (PROBE + "raise ValueError('no rows')", []),
        (PROBE + "raise SystemExit(1)", BLAMED),
        (PROBE + "os.kill(os.getpid(), 15)", []),
        (WORKER + "os.kill(os.getpid(), 15)", BLAMED),
        (WORKER + "open('its-output.csv')", BLAMED),
        (notebook("import diffuse", "diffuse.draw()"), BLAMED),
    ],
)
def test_an_earlier_error_counts_unless_the_run_got_past_it(env, diagnose, program, faults):
    assert diagnose(env.python, program).faults == faults


def test_an_error_that_was_passed_over_forbids_an_all_clear(env, diagnose):
    text = diagnose(env.python, LOGGED + "open('no-data.csv')").text
    assert "It went on after ImportError" in text
    assert "libraries are fine" not in text


@pytest.mark.parametrize(
    ("script", "faults"),
    [
        ("{0} worker.py 2>&1 | tee log", BLAMED),
        ("{0} -c 'import diffuse'; {0} -c pass; true", []),
        ("{0} -c 'import diffuse'; {0} -c 1/0; exit 1", []),
    ],
)
def test_the_last_python_of_a_shell_is_the_program(env, diagnose_command, script, faults):
    assert diagnose_command(["sh", "-c", script.format(env.python)]).faults == faults


def test_a_cell_that_failed_until_its_module_was_installed(env, diagnose):
    assert "does not find" in diagnose(env.python, notebook("import later")).text
    install = "import importlib; open('later.py', 'w').close(); importlib.invalidate_caches()"
    cured = diagnose(env.python, notebook("import later", install, "import later"))
    assert "No problems" in cured.text


def test_the_last_library_is_not_that_of_a_child_that_ended_well(env, diagnose):
    child = CHILD.format("'-c', 'import _decimal'")
    text = diagnose(env.python, f"import ctypes\n{child}ctypes.string_at(0)").text
    last = text.partition("The last library to load was ")[2].split()[0]
    assert "decimal" not in last and "mpdec" not in last


CAUGHT = "import logging\ntry: raise RuntimeError('{}')\nexcept Exception: logging.exception('!')"


@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        ("raise RuntimeError('CUDA out of memory. Tried to allocate 2 GiB')", "ran out of memory"),
        (CAUGHT.format("CUDA out of memory."), "No problems"),
        (CAUGHT.format("CUDA is odd"), "met an error"),
        ("import os; os.kill(os.getpid(), 9)", "was killed"),
    ],
)
def test_the_verdict_says_how_it_ended(env, diagnose, program, verdict):
    assert verdict in diagnose(env.python, program).json["verdict"]
