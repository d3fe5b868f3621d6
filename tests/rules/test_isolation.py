"""Real pip builds a package whose backend imports what it does not declare."""

import shutil
from pathlib import Path

import pip
import pytest

from support.environments import write
from support.harness import run
from support.standins import install_torch

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""

BACKEND = """
import zipfile
{check}
def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(folder + "/fastop-1.0-py3-none-any.whl", "w") as wheel:
        info = "fastop-1.0.dist-info/"
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\\nName: fastop\\nVersion: 1.0\\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(info + "RECORD", "")
    return "fastop-1.0-py3-none-any.whl"
"""

IN_ITS_OWN_WORDS = """
try:
    import torch
except ImportError:
    torch = None
assert torch, "Unable to pre-compile ops without torch installed."
"""


@pytest.fixture
def install(env, tmp_path, diagnose_command):
    shutil.copytree(Path(pip.__file__).parent, env.site / "pip", dirs_exist_ok=True)
    env.record("setuptools", "80.0.0", [write(env.site / "setuptools/__init__.py")])
    write(tmp_path / "fastop/pyproject.toml", PROJECT)

    def install(check, *flags):
        write(tmp_path / "fastop/backend.py", BACKEND.format(check=check))
        return diagnose_command(
            [env.python, "-m", "pip", "install", "--no-index", *flags, "./fastop"]
        )

    return install


@pytest.mark.parametrize("check", ["import torch", IN_ITS_OWN_WORDS], ids=["import", "assert"])
def test_the_build_cannot_see_the_installed_torch(env, install, check):
    install_torch(env, cuda=None)
    result = install(check)
    assert result.faults == [("build-isolated", "error")]
    assert result.title.startswith("fastop needs torch to build") and "2.5.1" in result.title
    assert result.fix.endswith("./fastop --no-build-isolation")
    assert (
        run("sh", "-c", result.fix, env=result.variables, cwd=result.trace.parent).returncode == 0
    )


def test_torch_must_be_installed_first(install):
    result = install("import torch")
    assert result.faults == [("build-isolated", "error")]
    assert result.findings[0]["fix_commands"] == [] and "Install torch first" in result.fix


@pytest.mark.parametrize(
    ("check", "flags"), [("import misspelt", []), ("import torch", ["--no-build-isolation"])]
)
def test_what_isolation_did_not_hide(install, check, flags):
    assert "build-isolated" not in dict(install(check, *flags).faults)
