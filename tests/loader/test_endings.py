"""How each process ended, and whether a dlopen was open when it did."""

import signal

import pytest

from support.harness import compile_c

from .tracing import RUNPATH

# Runs its arguments as a child, and prints all that the call gave back.
WAITER = """
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words)
{{
    int status = -1;
    siginfo_t info = {{0}};
    struct rusage usage = {{0}};
    pid_t child = fork();
    if (!child)
        execv(words[1], words + 1);
    for (int round = 0; round < 2; round++) {{
        errno = 0;
        int result = {call};
        printf("%d %d %d %d %d\\n", result == child ? 1 : result, errno, status, info.si_status,
               usage.ru_maxrss > 0);
    }}
    return 0;
}}"""

WAITS = [
    "wait(&status)",
    "wait(0)",
    "waitpid(child, &status, 0)",
    "waitpid(-1, 0, 0)",
    "wait3(&status, 0, &usage)",
    "wait4(child, &status, 0, &usage)",
    "waitid(P_PID, child, &info, WEXITED)",
]

INITIALIZER = """
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
__attribute__((constructor)) static void first(void) {{ dprintf(1, "first\\n"); }}
__attribute__((constructor)) static void second(void) {{ {body}; }}"""


def ending(process):
    return process.get("exit_code"), process.get("exit_signal")


def marked(outcome, mark):
    return {load["name"].rpartition("/")[2] for load in outcome.loads if load.get(mark)}


@pytest.mark.parametrize("call", WAITS)
def test_every_kind_of_wait_shows_how_the_child_ended(tracer, call):
    tracer.needs_exec()
    waiter = tracer.system.program(tracer.folder / "waiter", WAITER.format(call=call), "-pthread")
    for step, expected in [("no-such-step", (2, None)), ("kill", (None, signal.SIGKILL))]:
        parent, child = tracer.compare(waiter, tracer.probe, step).processes
        assert (ending(parent), ending(child)) == ((0, None), expected)
        assert child["started_ns"] < child["ended_ns"] < parent["ended_ns"]


def test_a_wrapper_ends_as_the_program_that_it_became(tracer):
    tracer.needs_exec()
    outcome = tracer.steps(f"exec={tracer.probe}", "kill")
    assert [ending(process) for process in outcome.processes] == [(None, signal.SIGKILL)] * 2


def test_a_stop_is_no_end_and_an_orphans_end_is_unknown(host_tracer):
    source = """
        #include <signal.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int count, char **words) {
            if (count > 1) return raise(SIGSTOP);
            pid_t child = fork();
            if (!child) execl(words[0], words[0], "stop", NULL);
            waitpid(child, 0, WUNTRACED);
            return kill(child, SIGKILL);
        }"""
    _, child = host_tracer.compare(compile_c(host_tracer.folder / "program", source)).processes
    assert ending(child) == (None, None)


def test_a_thread_that_is_cancelled_in_a_wait_unwinds(host_tracer):
    source = """
        #include <pthread.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static void say(int *unused) { puts("unwound"); }
        static void *waits(void *unused) {
            __attribute__((cleanup(say))) int guard;
            pthread_cancel(pthread_self());
            waitpid(-1, 0, 0);
            return unused;
        }
        int main(void) {
            pthread_t thread;
            return pthread_create(&thread, 0, waits, 0) || pthread_join(thread, 0);
        }"""
    program = compile_c(host_tracer.folder / "program", source, "-fexceptions", "-pthread")
    assert host_tracer.compare(program).stdout == "unwound\n"


def test_a_librarys_own_function_named_wait_gets_its_arguments(host_tracer):
    library = host_tracer.library("libown.so", source="int wait(long pause) { return pause + 7; }")
    source = "int wait(long); int main(void) { return wait(0); }"
    program = compile_c(host_tracer.folder / "program", source, library, RUNPATH + "$ORIGIN")
    assert host_tracer.compare(program).status == 7


def test_a_librarys_own_variable_named_wait_stays_its_own(tracer):
    library = tracer.library("libown.so", source="int wait; int set(void) { return wait = 7; }")
    source = "int set(void); int main(void) { return set(); }"
    program = tracer.system.program(tracer.folder / "program", source, library, RUNPATH + "$ORIGIN")
    assert tracer.compare(program).status == 7


@pytest.fixture
def initializers(tracer):
    tracer.needs_glibc()
    if tracer.mode == "auditor":
        pytest.skip("only the preloaded half is called before a library's initializers")
    return lambda name, body, *flags: tracer.library(
        name, *flags, RUNPATH + "$ORIGIN", source=INITIALIZER.format(body=body)
    )


def test_a_death_in_an_initializer_names_the_dlopen_and_the_library(tracer, initializers):
    healthy = initializers("libhealthy.so", "")
    front = initializers("libfront.so", "", initializers("libdying.so", "raise(SIGKILL)"))
    outcome = tracer.steps(f"open={healthy}", f"open={front}")
    assert marked(outcome, "unfinished") == {"libfront.so", "libdying.so"}
    assert marked(outcome, "initializing") == {"libdying.so"}


def test_a_dlopen_inside_an_initializer_may_finish_before_the_death(tracer, initializers):
    inner = initializers("libinner.so", "")
    outer = initializers("libouter.so", f'dlopen("{inner}", RTLD_NOW); raise(SIGKILL)')
    assert marked(tracer.steps(f"open={outer}"), "unfinished") == {"libouter.so"}


def test_a_death_just_after_a_dlopen_leaves_it_finished(tracer, initializers):
    outcome = tracer.steps(f"open-unread={initializers('libhealthy.so', '')}", "kill")
    assert outcome.status == -signal.SIGKILL and outcome.load("libhealthy.so")
    assert not marked(outcome, "unfinished") | marked(outcome, "initializing")


def test_a_librarys_dynamic_section_is_left_as_it_was(tracer, initializers):
    source = """
        #include <link.h>
        #include <stdio.h>
        __attribute__((constructor)) static void starts(void) { dprintf(1, "started\\n"); }
        const char *answer(const char *unused) {
            for (ElfW(Dyn) *entry = _DYNAMIC; entry->d_tag; entry++)
                if (entry->d_tag == DT_INIT_ARRAY || entry->d_tag == DT_INIT_ARRAYSZ)
                    dprintf(1, "entry %lx\\n", entry->d_un.d_val);
            return "";
        }"""
    library = tracer.library("libplain.so", source=source)
    outcome = tracer.steps(*[f"open={library}", "ask", "close"] * 2)
    assert (outcome.stdout.count("started"), outcome.stdout.count("entry")) == (2, 4)
