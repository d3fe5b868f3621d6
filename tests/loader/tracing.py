"""Runs a program with and without cudatrace, and reads what was recorded."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.footprint import Footprints
from support.harness import METER, read_trace, run

from .systems import System

RPATH = "-Wl,--disable-new-dtags,-rpath,"
RUNPATH = "-Wl,--enable-new-dtags,-rpath,"

# With an argument, opens that library and passes on its answer; without, says `name`.
LIBRARY = """
#include <dlfcn.h>
const char *answer(const char *library)
{{
    if (!*library)
        return "{name}";
    void *handle = dlopen(library, RTLD_NOW);
    const char *(*inner)(const char *) = handle ? dlsym(handle, "answer") : 0;
    return inner ? inner("") : dlerror();
}}
"""


class Outcome:
    """A traced run: the finished process, and the records of its trace."""

    def __init__(self, result, trace):
        self.status, self.stdout, self.stderr = result.returncode, result.stdout, result.stderr
        self.records = read_trace(trace)
        self.processes = self.records.get("processes", [])
        self.loads = self.records.get("loads", [])
        self.failures = [load for load in self.loads if load.get("failed")]
        self.gaps = [gap["detail"] for gap in self.records.get("gaps", [])]
        self.paths = {load["path"] for load in self.loads if not load.get("failed")}

    def named(self, name):
        return [load for load in self.loads if Path(load["name"]).name == name]

    def load(self, name):
        (load,) = self.named(name)
        return load


@dataclass
class Tracer:
    """`mode` is "both", or the half of the tracer that works alone: "preload" or "auditor"."""

    system: System
    mode: str
    folder: Path
    probe: Path

    @property
    def audited(self):
        return self.mode != "preload"

    def needs_glibc(self):
        if self.system.glibc is None:
            pytest.skip("musl has no such feature")

    def needs_exec(self):
        if self.system.emulator:
            pytest.skip("qemu-user cannot execute another emulated program")

    def library(self, path, *flags, source=None):
        """By default one that says its own path, and opens others when asked."""
        return self.system.library(
            self.folder / path, source or LIBRARY.format(name=path), *flags, "-ldl"
        )

    def untraced(self, *command, env=None, meter=()):
        words = [*meter, *self.system.enter, *self.system.emulator, *command]
        return run(*words, env=env, cwd=self.folder)

    def launcher(self, trace):
        flags = ["--no-audit"] if self.mode == "preload" else []
        return [*self.system.emulator, self.system.cudatrace, "-q", "-o", trace, *flags, "--"]

    def traced(self, *command, env=None, meter=()):
        start = self.system.emulator
        if self.mode == "auditor":
            start = self.without_our_preload(env)
        trace = self.folder / "run.trace"
        words = [*meter, *self.system.enter, *self.launcher(trace), *start, *command]
        return Outcome(run(*words, env=env, cwd=self.folder), trace)

    def without_our_preload(self, env):
        setting = f"LD_PRELOAD={(env or {}).get('LD_PRELOAD', '')}"
        if self.system.emulator:
            return [*self.system.emulator, "-E", setting]
        return [self.probe.with_name("with-setting"), setting]

    def compare(self, *command, env=None, noisy=False, metered=True):
        """Traces a command, and checks that tracing changed nothing.

        `noisy` allows another stderr, which the caller then checks. Memory cannot be `metered` in a
        program that uses ptrace itself, nor in an emulated one.
        """
        if metered and not self.system.emulator:
            with Footprints(METER) as memory:
                expected = self.untraced(*command, env=env, meter=memory.untraced)
                outcome = self.traced(*command, env=env, meter=memory.traced)
        else:
            expected, outcome = self.untraced(*command, env=env), self.traced(*command, env=env)
        assert (outcome.status, outcome.stdout) == (expected.returncode, expected.stdout)
        assert noisy or outcome.stderr == expected.stderr
        return outcome

    def steps(self, *steps, **options):
        outcome = self.compare(self.probe, *steps, **options)
        assert "no such step" not in outcome.stderr
        return outcome


def mapped_files(stderr):
    """What the probe's `maps` step printed."""
    lines = [line for line in stderr.splitlines() if line.startswith("mapped: ")]
    return {os.path.normpath(line.removeprefix("mapped: ")) for line in lines}
