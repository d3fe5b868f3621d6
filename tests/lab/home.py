"""A user's home folder, set up as a case describes, and a shell in it."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.harness import CUDATRACE

from .catalog import environment
from .clone import clone
from .recipes import BUILD_TIMEOUT_SECONDS, conda, installer_settings, micromamba, uv
from .store import lab_root

PROGRAMS = Path(__file__).parent / "programs"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
# What installers need to reach their registries. Nothing else comes from the caller's environment.
PASSED_PREFIXES = ("PIP_", "UV_", "SSL_")
PASSED_SUFFIXES = ("_PROXY", "_CA_BUNDLE")
HISTORY_PRELUDE = """
SITE=$(echo ~/envs/train/lib/python3.??/site-packages)
venv() {
    uv venv --seed --python 3.11 ~/"$1"
    [ $# = 1 ] || uv pip install --python ~/"$1" "${@:2}"
}
"""


def loader_finds(soname):
    cache = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True)
    return any(line.split()[:1] == [soname] for line in cache.stdout.splitlines())


def is_passed(variable):
    return variable.startswith(PASSED_PREFIXES) or variable.upper().endswith(PASSED_SUFFIXES)


def skip_unsuited_host(case):
    for soname in filter(loader_finds, case.host_lacks):
        pytest.skip(f"this case needs a machine without {soname}")
    for file in case.host_has:
        if not os.path.exists(file):
            pytest.skip(f"this case needs a machine with {file}")


class Home:
    def __init__(self, case, path):
        """Sets `case` up in the folder `path`, which must be on the lab's file system."""
        skip_unsuited_host(case)
        self.case = case
        self.path = path
        self.prefix = path / "envs/train"
        shutil.copytree(PROGRAMS, path, dirs_exist_ok=True)
        self.tools = path / ".local/bin"
        self.tools.mkdir(parents=True)
        if "micromamba" in case.history:
            self._provide(micromamba())
        if re.search(r"\b(uv|venv) ", case.history):
            self._provide(uv())
        for folder, name in case.also.items():
            clone(environment(name), path / folder)
        bashrc = path / ".bashrc"
        bashrc.write_text(self._activate() if case.env else "")
        self.check(HISTORY_PRELUDE + case.history)
        bashrc.write_text(f"{bashrc.read_text()}{case.bashrc}\n")

    def _provide(self, tool):
        link = self.tools / Path(tool).name
        if not link.exists():
            link.symlink_to(tool)

    def _activate(self):
        """Clones the case's environment and returns the startup lines that activate it."""
        clone(environment(self.case.env), self.prefix)
        if not (self.prefix / "conda-meta").is_dir():
            self._provide(uv())
            return "source ~/envs/train/bin/activate\n"
        self._provide(micromamba())
        self._provide(conda())
        return (
            "export CONDA_PREFIX=~/envs/train CONDA_DEFAULT_ENV=train PATH=~/envs/train/bin:$PATH\n"
        )

    def variables(self):
        passed = {name: value for name, value in os.environ.items() if is_passed(name)}
        own = {
            "HOME": str(self.path),
            "PATH": f"{self.tools}:{SYSTEM_PATH}",
            "LANG": "C.UTF-8",
            # The user answers yes to an installer's question.
            "CONDA_ALWAYS_YES": "true",
            "MAMBA_ALWAYS_YES": "true",
        }
        return passed | installer_settings() | own

    def shell_words(self, script):
        """The command that runs `script` in a new shell, which stops at the first failure."""
        return ["bash", "-c", f"source ~/.bashrc\nulimit -c 0\nset -e\n{script}"]

    def shell(self, script):
        return subprocess.run(
            self.shell_words(script),
            cwd=self.path,
            env=self.variables(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=BUILD_TIMEOUT_SECONDS,
            check=False,
        )

    def check(self, script):
        result = self.shell(script)
        assert result.returncode == 0, f"{script}\n{result.stdout[-3000:]}{result.stderr[-3000:]}"
        return result.stdout

    def run(self, wrapper=(), before=()):
        """Runs the case's command under the words of `wrapper`, after the lines of `before`."""
        words = shlex.join(map(str, wrapper))
        return self.shell("\n".join([*before, f"exec {words} {self.case.command}"]))

    def record(self, trace, before=(), meter=()):
        return self.run([*meter, CUDATRACE, "-q", "-o", trace, "--"], before)


@contextlib.contextmanager
def temporary_home(case):
    homes = lab_root() / "homes"
    homes.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=homes) as folder:
        yield Home(case, Path(folder))
