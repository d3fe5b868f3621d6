"""A program has the static TLS that it has untraced: no less at start-up, and no more later."""

import platform

import pytest

from .tracing import RUNPATH

INITIAL_EXEC_TLS = """
    __thread char block[{size}] __attribute__((tls_model("initial-exec")));
    int touch(void) {{ return ++block[{size} - 1]; }}"""


# Opens copies of one library until there is no room, which makes the room show in the output.
FILL = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int count, char **word) {
        int opened = 1;
        while (opened < count && dlopen(word[opened], RTLD_NOW))
            opened++;
        printf("%d opened, then: %s", opened - 1, opened < count ? dlerror() : "no more");
        return 0;
    }"""
STARTUP_VARIABLES = {
    "none": None,
    "dynamic": "__thread char early[1001];",
    "aligned": "__thread char early[7] __attribute__((aligned(64)));",
    "initial-exec": INITIAL_EXEC_TLS.format(size=3003).replace("block", "early"),
    "large": INITIAL_EXEC_TLS.format(size=30_000).replace("block", "early"),
}


@pytest.mark.parametrize("size", [3000, 800_000])
@pytest.mark.parametrize("tunables", [None, "glibc.rtld.optional_static_tls=600"])
def test_a_program_with_initial_exec_tls_starts(tracer, size, tunables):
    if size > 3000 or tunables:
        tracer.needs_exec()
    library = tracer.library("libtls.so", source=INITIAL_EXEC_TLS.format(size=size))
    source = """
        #include <stdio.h>
        int touch(void);
        int main(int count, char **word) { printf("%s %s", word[0], word[1]); return touch(); }"""
    program = tracer.system.program(tracer.folder / "program", source, library, RUNPATH + "$ORIGIN")
    outcome = tracer.compare(program, "a b", env={"GLIBC_TUNABLES": tunables})
    assert outcome.status == 1 and not outcome.failures
    (process,) = outcome.processes
    assert not process.get("never_started") and outcome.load("libtls.so")["path"] == str(library)


@pytest.mark.parametrize("alignment", [8, 256])
def test_a_program_that_uses_a_librarys_tls_directly_starts(tracer, alignment):
    tracer.needs_exec()
    variable = f"__thread char block[20000] __attribute__((aligned({alignment})))"
    library = tracer.library("libtls.so", source=variable + ";")
    source = f"extern {variable}; int main(void) {{ return block[19999] += 3; }}"
    program = tracer.system.program(tracer.folder / "program", source, library, RUNPATH + "$ORIGIN")
    outcome = tracer.compare(program)
    assert outcome.status == 3 and not outcome.failures
    assert not any(process.get("never_started") for process in outcome.processes)


def filling_command(tracer, startup, *flags):
    """1,400 bytes go at once, and the rest 8 at a time."""
    source = INITIAL_EXEC_TLS.replace("__thread", "static __thread")
    libraries = [tracer.library("libfirst.so", source=source.format(size=1400))]
    small = tracer.library("libsmall.so", "-Wl,-soname,", source=source.format(size=8))
    for number in range(80):
        libraries.append(tracer.folder / f"lib{number}.so")
        libraries[-1].write_bytes(small.read_bytes())
    needed = (
        [tracer.library("libearly.so", *flags, source=startup), RUNPATH + "$ORIGIN"]
        if startup
        else []
    )
    return [tracer.system.program(tracer.folder / "fill", FILL, *needed, "-ldl"), *libraries]


@pytest.mark.parametrize("startup", STARTUP_VARIABLES)
def test_dlopen_runs_out_of_static_tls_where_it_does_untraced(tracer, startup):
    tracer.needs_glibc()
    if startup == "large":
        tracer.needs_exec()
    outcome = tracer.compare(*filling_command(tracer, STARTUP_VARIABLES[startup]))
    (failure,) = outcome.failures
    assert "static TLS" in failure["error"]


@pytest.mark.parametrize("size", [100, 4000])
def test_tls_descriptors_take_the_room_that_they_do_untraced(tracer, size):
    """For one of these, the loader spends spare room: up to 512 bytes after start-up."""
    tracer.needs_glibc()
    if size > 100:
        tracer.needs_exec()
    is_x86 = platform.machine() == "x86_64" and not tracer.system.emulator
    dialect = ["-mtls-dialect=gnu2"] * is_x86
    source = "static __thread char block[{}]; int touch(void) {{ return ++block[0]; }}"
    program, *libraries = filling_command(tracer, source.format(size), *dialect)
    takers = [tracer.library(f"libof{n}.so", *dialect, source=source.format(n)) for n in (600, 96)]
    assert "static TLS" in tracer.compare(program, *takers, *libraries).stdout


@pytest.mark.parametrize(
    "tunables", ["glibc.rtld.optional_static_tls=0x2c0", "glibc.rtld.nns=5", "glibc.malloc.check=0"]
)
@pytest.mark.parametrize("replaced", [False, True], ids=["inherited", "set-by-a-script"])
def test_the_users_own_tunables_decide_the_room(host_tracer, tunables, replaced):
    command = filling_command(host_tracer, STARTUP_VARIABLES["initial-exec"])
    if replaced:
        outcome = host_tracer.compare("/usr/bin/env", f"GLIBC_TUNABLES={tunables}", *command)
    else:
        outcome = host_tracer.compare(*command, env={"GLIBC_TUNABLES": tunables})
    assert "static TLS" in outcome.stdout


def test_a_child_that_drops_the_auditor_gains_no_room(tracer):
    if tracer.mode != "both":
        pytest.skip("only the preloaded half is left to give the reserve back")
    tracer.needs_exec()
    program, *libraries = filling_command(tracer, None)
    outcome = tracer.steps("unset=LD_AUDIT", f"exec={program}", *libraries)
    assert "static TLS" in outcome.stdout
