"""Traces small programs in stand-in environments, and reads their reports."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.environments import ISOLATED, Environment, write
from support.harness import cudatrace, read_trace, record, report, run, write_trace


@dataclass
class Diagnosis:
    trace: Path
    json: dict
    variables: dict
    command: list

    @property
    def findings(self):
        return self.json["findings"]

    @property
    def faults(self):
        """The id and severity of each error and warning, in order."""
        return [(f["id"], f["severity"]) for f in self.findings if f["severity"] != "note"]

    @property
    def notes(self):
        return [f["id"] for f in self.findings if f["severity"] == "note"]

    @property
    def title(self):
        return self.findings[0]["title"]

    @property
    def fix(self):
        return self.findings[0]["fix"]

    @property
    def fix_words(self):
        """The words of each command, but for the trials that change nothing."""
        commands = self.fix.replace(" && ", "\n").splitlines()
        return [shlex.split(command) for command in commands if " --dry-run" not in command]

    @property
    def text(self):
        """The verbose report as one line, so that wrapping does not matter."""
        return " ".join(cudatrace("report", "-v", self.trace).stdout.split())

    def run_after_fix(self):
        script = f"set -e\n{self.fix}\n{shlex.join(map(str, self.command))}"
        return run("sh", "-c", script, env=self.variables, cwd=self.trace.parent)


@pytest.fixture
def env(tmp_path):
    return Environment(tmp_path / "env")


@pytest.fixture
def conda_env(tmp_path):
    return Environment(tmp_path / "train", "conda")


@pytest.fixture
def diagnose_command(tmp_path):
    """Runs a command. The trace then says that the machine has `gpu`, or else none."""

    def diagnose_command(command, variables=None, gpu=None, driver="580.95.05", flags=()):
        trace = tmp_path / "run.trace"
        variables = {**ISOLATED, "HOME": tmp_path / "home", **(variables or {})}
        record(trace, *command, env=variables, cwd=tmp_path, flags=flags)
        records = read_trace(trace)
        records["run"][0].update(machine="x86_64", glibc="2.36")
        records["gpus"] = [{"name": "NVIDIA GPU", "arch": gpu}] if gpu else []
        records["gpu_host"] = [{"kernel_version": driver} if gpu else {"wsl": False}]
        write_trace(trace, records)
        return Diagnosis(trace, report(trace), variables, command)

    return diagnose_command


@pytest.fixture
def diagnose(tmp_path, diagnose_command):
    """The same for Python source."""

    def diagnose(python, source, *settings, **named_settings):
        command = [python, write(tmp_path / "program.py", source)]
        return diagnose_command(command, *settings, **named_settings)

    return diagnose
