"""Seeded runs of threads, fork, exec and SIGKILL: no hang, the same result, a readable trace."""

import signal
from pathlib import Path

import pytest

from support.harness import report

from .tracing import RUNPATH

LIBRARIES = 8
MODES = ["both", "preload", "auditor"]


def build_libraries(tracer):
    """Some have a dependency, some no _init, and one never links. The next number is absent."""
    shared = tracer.library("libshared.so", source="int base(void) { return 100; }")
    for number in range(LIBRARIES - 1):
        flags = [shared, RUNPATH + "$ORIGIN"] * (number % 2) + ["-nostartfiles"] * (number % 3 == 0)
        value = f"{number} + base()" if number % 2 else number
        source = f"int base(void); int number(void) {{ return {value}; }}"
        tracer.library(f"lib{number}.so", *flags, source=source)
    tracer.library(f"lib{LIBRARIES - 1}.so", source="extern int absent; int *address = &absent;")


def soak(tracer, seeds):
    build_libraries(tracer)
    source = Path(__file__).with_name("soak.c")
    program = tracer.system.program(tracer.folder / "soak", source, "-ldl", "-pthread")
    bad = {f"lib{LIBRARIES - 1}.so", f"lib{LIBRARIES}.so"}
    for seed in seeds:
        outcome = tracer.compare(program, seed, tracer.folder)
        assert outcome.status >= 0 or outcome.status == -signal.SIGKILL, seed
        assert report(tracer.folder / "run.trace")["processes"], seed
        if outcome.status < 0:
            continue
        own = [load for load in outcome.loads if load["process"] == 1]
        failed = {Path(load["name"]).name for load in own if load.get("failed")}
        loaded = {Path(load["name"]).name for load in own if not load.get("failed")}
        assert failed == bad and "libshared.so" in loaded and not loaded & bad, seed


def test_a_short_soak(host_tracer):
    soak(host_tracer, range(6))


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 1000, 50))
def test_a_long_soak(make_tracer, first):
    soak(make_tracer("host", MODES[first // 50 % len(MODES)]), range(first, first + 50))


@pytest.mark.slow
@pytest.mark.parametrize("system", ["glibc-2.17", "glibc-2.31", "glibc-2.39"])
def test_a_soak_on_another_libc(make_tracer, system):
    soak(make_tracer(system, "preload"), range(30))
