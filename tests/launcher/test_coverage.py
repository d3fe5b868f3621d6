"""Each part of a job is either recorded or named as a gap."""

import os
import shlex
import shutil
import subprocess

import pytest

from support.harness import (
    CUDATRACE,
    PRELOAD,
    compile_c,
    compile_library,
    environment,
    read_trace,
    record,
    report,
    run,
)

# Waits for its input to end. `d` becomes a daemon first, and `t` does as setproctitle does.
LINGERER = """
#include <string.h>
#include <unistd.h>
extern char **environ;
int main(int count, char **words) {
    if (strchr(words[1], 'd') && daemon(1, 1)) return 1;
    for (char **entry = environ; strchr(words[1], 't') && *entry; entry++)
        memset(*entry, 0, strlen(*entry));
    close(1);
    close(2);
    return read(3, &count, 1);
}"""
CHROOTER = """
#include <dlfcn.h>
#include <unistd.h>
int main(int count, char **words) {
    return chroot(words[1]) || !dlopen("/libcudart.so.12", RTLD_NOW);
}"""


@pytest.fixture(scope="module")
def lingerer(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("programs") / "lingerer", LINGERER)


@pytest.fixture
def namespaces():
    if run("unshare", "-Urm", "true").returncode != 0:
        pytest.skip("user namespaces are not allowed here")


def gaps_of(trace):
    return report(trace)["gaps"]


@pytest.mark.parametrize(
    "script",
    ['"$0" d', '"$0" dt | cat', '{ "$0" t & } | cat', 'nohup env nice env nice "$0" - &'],
    ids=["daemon", "renamed-daemon", "renamed-worker", "still-starting"],
)
def test_a_process_that_lives_on_is_a_gap(trace, lingerer, script):
    reader, writer = os.pipe()
    try:
        record(trace, "sh", "-c", f"exec 3<&0; {script}", lingerer, stdin=reader)
    finally:
        os.close(reader)
        os.close(writer)
    assert [gap["kind"] for gap in read_trace(trace)["gaps"]] == ["process_outlived"]


def test_another_runs_daemon_is_no_gap(tmp_path, trace, start, lingerer):
    ours = start("sh", "-c", "echo ready; read line")
    command = [CUDATRACE, "-q", "-o", tmp_path / "other", "sh", "-c", '"$0" dt 3<&0', lingerer]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment()) as other:
        other.wait()
        ours.communicate("\n")
    assert gaps_of(tmp_path / "other") and not gaps_of(trace)


def test_an_orphan_sees_the_parent_that_it_does_untraced(trace):
    orphan = "while [ -e /proc/$0 ]; do :; done; grep PPid /proc/$$/status"
    command = ["sh", "-c", """sh -c 'sh -c "$0" $$ &' "$0" | cat""", orphan]
    assert record(trace, *command).stdout == run(*command).stdout != ""


@pytest.mark.parametrize("hidden", ["records", "preload"])
def test_a_child_that_cannot_reach_the_tracer_is_named(tmp_path, trace, namespaces, hidden):
    (temporary := tmp_path / "tmp").mkdir()
    script = 'mount -t tmpfs none "$0" && /bin/true'
    folder = temporary if hidden == "records" else PRELOAD.parent
    command = ["unshare", "-Urmn", "sh", "-c", script, folder]
    assert record(trace, *command, env={"TMPDIR": temporary}).returncode == 0
    [gap] = gaps_of(trace)
    assert "could not reach" in gap


def test_a_namespace_that_hides_nothing_is_no_gap(trace, namespaces):
    record(trace, "unshare", "-Urmn", "sh", "-c", "/bin/true")
    assert not gaps_of(trace)


def test_a_process_that_changes_its_root_is_named(tmp_path, trace, namespaces):
    compile_library(tmp_path / "root/libcudart.so.12")
    program = compile_c(tmp_path / "jailer", CHROOTER, "-ldl")
    assert record(trace, "unshare", "-Ur", program, tmp_path / "root").returncode == 0
    [gap] = gaps_of(trace)
    assert "jailer" in gap


@pytest.mark.parametrize(
    ("tool", "verb", "option"),
    [
        ("docker", "run", "run -v"),
        ("podman", "run", "run -v"),
        ("apptainer", "exec", "exec --bind"),
        ("singularity", "run", "exec --bind"),
        ("enroot", "start", "start --mount"),
    ],
)
@pytest.mark.parametrize("kind", ["script", "static"])
def test_a_container_gets_the_command_that_traces_inside(tmp_path, trace, tool, verb, option, kind):
    if kind == "static":
        compile_c(tmp_path / tool, "int main(void) { return 0; }", "-static")
    else:
        (tmp_path / tool).write_text("#!/bin/sh\n")
        (tmp_path / tool).chmod(0o755)
    record(trace, "sh", "-c", f'"$0" {verb} image python; :', tmp_path / tool)
    prefix = shlex.quote(str(CUDATRACE.resolve().parents[1]))
    assert f"`{tool} {option} {prefix}:/cudatrace" in gaps_of(trace)[0]


def test_a_container_tool_that_starts_nothing_is_no_gap(tmp_path, trace):
    record(trace, shutil.copy("/bin/true", tmp_path / "docker"), "images")
    assert not gaps_of(trace)


def test_the_command_for_bwrap_traces_inside(tmp_path, trace, namespaces):
    options = "--ro-bind / / --dev /dev --tmpfs /tmp --unshare-all"
    if (
        not shutil.which("bwrap")
        or run("bwrap", *options.split(), "--proc", "/proc", "true").stderr
    ):
        pytest.skip("bwrap is not installed, or cannot mount /proc here")
    record(trace, "bwrap", *options.split(), "true", env={"TMPDIR": "/tmp"})
    advised = gaps_of(trace)[0].split("`")[1]
    command = advised.replace("OPTIONS", options).replace("COMMAND", "--json ls /dev/null")
    inside = run("sh", "-c", command, cwd="/")
    assert '"complete": true' in inside.stderr and "libc.so.6" in inside.stderr
