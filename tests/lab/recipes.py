"""The ways to build an environment, each with the installer that people really use."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache

import pytest

from .store import built, lab_root

BUILD_TIMEOUT_SECONDS = 3600
# The pinned wheels exist for these interpreters only.
PYTHON_CANDIDATES = ("/usr/bin/python3", "python3.12", "python3.11", "python3.10", "python3")
PYTHON_PROBE = "import ensurepip, sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))"


def installer_settings():
    """Keeps every installer's cache in the lab, on the file system that hard links need."""
    caches = lab_root() / "cache"
    return {
        "CONDA_PKGS_DIRS": str(caches / "conda"),
        "CONDA_CHANNELS": "conda-forge",
        "CONDA_REGISTER_ENVS": "false",
        "MAMBA_ROOT_PREFIX": str(caches / "mamba"),
        "PIP_NO_CACHE_DIR": "1",
        "UV_CACHE_DIR": str(caches / "uv"),
    }


def install(command, **variables):
    """Runs an installer, and fails with the end of its output if it does."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words,
        env=os.environ | installer_settings() | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=BUILD_TIMEOUT_SECONDS,
        check=False,
    )
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed:\n{result.stdout[-4000:]}")


@cache
def host_python():
    for candidate in filter(None, map(shutil.which, PYTHON_CANDIDATES)):
        probe = subprocess.run([candidate, "-c", PYTHON_PROBE], capture_output=True, check=False)
        if probe.returncode == 0:
            return candidate
    pytest.skip("the lab needs Python 3.10 to 3.12 with the venv module (Debian: python3-venv)")


def micromamba():
    return shutil.which("micromamba") or pytest.skip(
        "conda-forge packages need micromamba on PATH; the pip environments do not"
    )


def uv():
    return built("uv", Wheels("uv")) / "bin/uv"


def conda():
    return built("conda", Conda("conda")) / "condabin/conda"


@dataclass(frozen=True)
class Venv:
    """A virtual environment filled by pip."""

    requirements: str

    def build(self, prefix):
        install([host_python(), "-m", "venv", prefix])
        pip = [prefix / "bin/python", "-m", "pip"]
        install([*pip, "install", "--no-compile", *self.requirements.split()])


@dataclass(frozen=True)
class UvVenv:
    """A virtual environment made and filled by uv, so without pip."""

    requirements: str

    def build(self, prefix):
        install([uv(), "venv", "--python", host_python(), prefix])
        install([uv(), "pip", "install", "--python", prefix, *self.requirements.split()])


@dataclass(frozen=True)
class Wheels:
    """Wheels unpacked into a folder, without their dependencies or an interpreter."""

    requirements: str

    def build(self, prefix):
        pip = [host_python(), "-m", "pip", "install", "--no-compile", "--no-deps"]
        install([*pip, "--target", prefix, *self.requirements.split()])


@dataclass(frozen=True)
class Conda:
    """A conda-forge environment, solved as if the driver supported CUDA version `cuda`."""

    specs: str
    cuda: str = ""
    dependencies: bool = True

    def build(self, prefix):
        create = [micromamba(), "create", "--yes", "--prefix", prefix]
        options = ["--channel", "conda-forge"] + ([] if self.dependencies else ["--no-deps"])
        install([*create, *options, *self.specs.split()], CONDA_OVERRIDE_CUDA=self.cuda)
