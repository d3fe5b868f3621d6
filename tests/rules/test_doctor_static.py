"""`cudatrace doctor --static`, and how doctor chooses an environment and gates on it."""

import json
import os
import pty
import subprocess

import pytest

from support.environments import ISOLATED, write
from support.harness import CUDATRACE, compile_library, cudatrace
from support.standins import NEW_SYMBOL, defining, install_extension, install_torch, using

MODULE = "void PyInit_core(void) {}\n"


@pytest.fixture
def doctor(tmp_path):
    def doctor(*arguments, cwd=tmp_path, **variables):
        return cudatrace("doctor", *arguments, env=ISOLATED | variables, cwd=cwd)

    return doctor


def errors(result):
    assert result.returncode == 0, result.stderr
    findings = json.loads(result.stdout)["findings"]
    return [(f["id"], f["title"]) for f in findings if f["severity"] != "note"]


def install_needing(env, tmp_path, binaries):
    """The package `imaging`. `binaries` gives each file the library that it lacks, or None."""
    folder = env.site / "imaging"
    write(folder / "__init__.py", "")
    for name, needed in binaries.items():
        stubs = [compile_library(tmp_path / "gone" / needed)] if needed else []
        compile_library(folder / name, MODULE, *stubs)
    env.record("imaging", "1.0", [folder])


def test_it_imports_nothing(env, doctor, tmp_path):
    torch = install_torch(env)
    install_extension(env, "fastops", "1.0", requires=["torch"])
    write(torch / "__init__.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(env.site / "hook.pth", f"import os; open({str(tmp_path / 'ran')!r}, 'w')")
    result = doctor("--static", "--json", env.python)
    assert errors(result) == []
    report = json.loads(result.stdout)
    assert (report["processes"], report["libraries"]) == ([], [])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("mode", [["--static"], []])
def test_an_extension_that_does_not_declare_torch(env, doctor, mode):
    install_torch(env)
    install_extension(env, "fastops", "1.0", symbols=[NEW_SYMBOL])
    ((kind, title),) = errors(doctor(*mode, "--json", env.python))
    assert kind == "extension-torch-mismatch" and "fastops" in title
    assert doctor(*mode, "--fail-on", "error", env.python).returncode == 1


def test_five_extensions_and_one_torch_are_one_finding(env, doctor):
    install_torch(env)
    names = [f"ops{letter}" for letter in "abcde"]
    for name in names:
        install_extension(env, name, "1.0", requires=["torch==2.6.0"], symbols=[NEW_SYMBOL])
    report = json.loads(doctor("--static", "--json", env.python).stdout)
    (finding,) = [f for f in report["findings"] if f["severity"] != "note"]
    assert all(name in " ".join([finding["title"], *finding["because"]]) for name in names)
    assert "torch==2.6.0" in finding["fix"]


def test_the_user_saw_none_of_the_probes_errors(env, doctor):
    install_torch(env)
    install_extension(env, "fastops", "1.0", requires=["torch"], symbols=[NEW_SYMBOL])
    text = doctor(env.python).stdout
    assert "You saw" not in text and "Trying it gave" in text


def test_a_module_that_lacks_a_system_library(env, doctor, tmp_path):
    install_needing(env, tmp_path, {"core.so": "libscreen.so.1"})
    ((kind, title),) = errors(doctor("--static", "--json", env.python))
    assert kind == "library-missing" and "libscreen.so.1" in title


def test_what_a_job_may_load_as_a_module_is_a_warning(env, doctor, tmp_path):
    install_needing(env, tmp_path, {"lib4.so": "libavutil.so.56", "lib5.so": "libavutil.so.57"})
    ((_, title),) = errors(doctor("--static", "--json", env.python))
    assert "imaging 1.0 needs FFmpeg" in title
    assert doctor("--static", "--fail-on", "error", env.python).returncode == 0


@pytest.mark.parametrize(
    ("binaries", "is_named"),
    [
        ({"core.so": None, "plugin.so": "libthreads.so.1"}, True),
        ({"libcodec4.so": "libav.so.4", "libcodec5.so": None}, False),
        ({"core.so": "libcuda.so.1"}, False),
    ],
)
def test_what_a_package_does_without(env, doctor, tmp_path, binaries, is_named):
    install_needing(env, tmp_path, binaries)
    result = doctor("--static", "--json", env.python)
    assert errors(result) == []
    assert any("imaging" in line for line in json.loads(result.stdout)["not_checked"]) == is_named


@pytest.mark.parametrize(("symbol", "count"), [("PyLong_FromLong", 0), ("PyLong_FromLater", 1)])
def test_a_module_for_a_later_python(env, doctor, symbol, count):
    module = compile_library(env.site / "core.abi3.so", MODULE + using([symbol]))
    env.record("core", "1.0", [module])
    assert len(errors(doctor("--static", "--json", env.python))) == count


def test_a_symbol_from_a_binary_that_the_package_opens_first(env, doctor):
    folder = env.site / "engine"
    compile_library(folder / "core.so", MODULE + using(["engine_host"]))
    compile_library(folder / "libshared.so", defining(["engine_host"]))
    env.record("engine", "1.0", [folder])
    assert errors(doctor("--static", "--json", env.python)) == []


def test_an_environment_whose_python_cannot_run(env, doctor, tmp_path):
    install_torch(env)
    install_extension(env, "fastops", "1.0", symbols=[NEW_SYMBOL])
    install_needing(env, tmp_path, {"core.so": "libscreen.so.1"})
    for python in env.python.parent.glob("python*"):
        python.unlink()
        python.symlink_to("/opt/of-the-image/python3")
    result = doctor("--static", "--json", "--gpu", "A100@470", env.prefix)
    assert [kind for kind, _ in errors(result)] == ["extension-torch-mismatch", "driver-too-old"]
    report = json.loads(result.stdout)
    assert "cannot start here" in report["not_checked"][0]
    assert "--static" in doctor(env.prefix).stderr


@pytest.mark.parametrize("place", [".venv", ".pixi/envs/default"])
def test_an_environment_that_is_not_activated(env, doctor, tmp_path, place):
    install_torch(env)
    project = tmp_path / "project"
    write(project / "pyproject.toml", "")
    write(project / "src/train.py", "")
    (project / place).parent.mkdir(parents=True, exist_ok=True)
    (project / place).symlink_to(env.prefix)
    result = doctor("--static", cwd=project / "src", PATH="/usr/bin:/bin")
    assert "torch 2.5.1" in result.stdout and place in result.stderr
    assert "torch 2.5.1" in doctor("--static", project).stdout


def test_the_activated_environment_comes_first(env, conda_env, doctor, tmp_path):
    install_torch(env)
    (tmp_path / ".venv").symlink_to(conda_env.prefix)
    result = doctor("--static", PATH=env.python.parent)
    assert "torch 2.5.1" in result.stdout and not result.stderr


@pytest.mark.parametrize("mode", [["--static"], []])
def test_nothing_examined_is_no_all_clear(env, doctor, mode):
    result = doctor(*mode, "--gpu", "H100", "--fail-on", "warning", env.python)
    assert result.returncode == 1
    assert "nothing compiled to examine" in result.stdout.splitlines()[0]


def test_a_probe_that_fails_of_no_known_cause_fails_the_gate(env, doctor):
    write(install_torch(env) / "__init__.py", "import os\nos._exit(7)")
    assert doctor("--fail-on", "error", env.python).returncode == 1
    assert doctor(env.python).returncode == 0


def test_a_framework_with_no_check_of_its_own_is_imported(env, doctor):
    write(env.site / "paddle/__init__.py", "raise RuntimeError('it was imported')")
    assert "it was imported" in doctor(env.python).stdout


def test_a_terminal_is_told_what_is_being_tried(env):
    install_torch(env)
    screen, terminal = pty.openpty()
    subprocess.run(
        [CUDATRACE, "doctor", env.python], stdout=subprocess.DEVNULL, stderr=terminal, check=True
    )
    assert b"cudatrace: trying torch" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_a_folder_that_is_no_environment(doctor, tmp_path):
    result = doctor("--static", tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "no site-packages" in result.stderr
