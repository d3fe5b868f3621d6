"""`cudatrace doctor`."""

import json
import shutil

import pytest

from support.environments import ISOLATED, write
from support.harness import cudatrace
from support.standins import NEW_SYMBOL, install_extension, install_torch


@pytest.fixture
def doctor(tmp_path):
    def doctor(*arguments, **variables):
        return cudatrace("doctor", *arguments, env=ISOLATED | variables, cwd=tmp_path)

    return doctor


def faults(result):
    assert result.returncode == 0, result.stderr
    findings = json.loads(result.stdout)["findings"]
    return [(f["id"], f["title"].split()[0]) for f in findings if f["severity"] != "note"]


def test_a_healthy_environment_by_path_folder_and_default(env, doctor):
    install_torch(env)
    install_extension(env, "fastops", "1.0", requires=["torch"])
    for arguments in ([env.python], [env.prefix], []):
        result = doctor("--json", *arguments, PATH=env.python.parent)
        assert faults(result) == []
        report = json.loads(result.stdout)
        assert report["exit"]["code"] == 0
        assert report["command"][0] == str(env.python)
        assert str(env.site / "fastops/_C.so") in [row["path"] for row in report["libraries"]]


def test_files_in_the_working_folder_play_no_part(env, doctor, tmp_path):
    install_torch(env)
    for name in "glob.py", "torch.py":
        write(tmp_path / name, "raise RuntimeError('the working folder')")
    report = json.loads(doctor("--json", env.python).stdout)
    assert report["exit"]["code"] == 0
    assert [framework["path"] for framework in report["frameworks"]] == [str(env.site / "torch")]


def test_one_failure_or_crash_hides_no_other(env, doctor):
    install_torch(env)
    crasher = install_extension(env, "aborts", "1.0", requires=["torch"])
    write(crasher / "__init__.py", "import os\nos.kill(os.getpid(), 9)")
    install_extension(env, "fastops", "1.0", requires=["torch"], symbols=[NEW_SYMBOL])
    install_extension(env, "slowops", "1.0", requires=["torch>=2"], cuda="11.8")
    assert sorted(faults(doctor("--json", env.python))) == [
        ("extension-flavor-mismatch", "slowops"),
        ("extension-torch-mismatch", "fastops"),
    ]


def test_it_changes_nothing_and_keeps_the_probes_output_out(env, doctor):
    torch = install_torch(env) / "__init__.py"
    write(torch, torch.read_text() + "print('chatter')\n")
    before = set(env.prefix.rglob("*"))
    result = doctor(env.python, PYTHONDONTWRITEBYTECODE=None)
    assert "torch 2.5.1" in result.stdout
    assert "chatter" not in result.stdout + result.stderr
    assert set(env.prefix.rglob("*")) == before


def test_no_frameworks(env, conda_env, doctor):
    install_torch(conda_env)
    result = doctor(env.python, CONDA_PREFIX=conda_env.prefix)
    assert result.returncode == 0
    assert "has no torch, TensorFlow" in result.stderr
    assert f"cudatrace doctor {conda_env.python}" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no python or python3 on PATH"),
        (["train.py"], "trace it with `cudatrace python train.py`"),
        (["no/such/python"], "cannot run no/such/python: No such file"),
        (["."], "bin/python: No such file"),
        ([shutil.which("true")], "is not a Python 3 interpreter"),
        (["a", "b"], "one Python at a time"),
    ],
)
def test_what_is_no_python(doctor, tmp_path, arguments, message):
    result = doctor(*arguments, PATH=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
