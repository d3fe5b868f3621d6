"""The records never cost the program a descriptor, a signal or its disk."""

import re
import shutil
from pathlib import Path

import pytest

from support.harness import PRELOAD, run

from .tracing import Outcome

EXPORTS = """
    __asan_default_options __gmon_start__ cudatrace_twin
    dladdr dladdr1 dlclose dlerror dlmopen dlopen dlsym
    execl execlp execv execve execvp execvpe posix_spawn posix_spawnp
    seteuid setresuid setreuid setuid wait wait3 wait4 waitid waitpid
    la_activity la_objclose la_objopen la_objsearch la_preinit la_symbind64 la_version"""


def dynamic_symbols(*flags):
    listing = run("nm", "--dynamic", *flags, PRELOAD).stdout
    return {(line.split()[-2], line.split()[-1].split("@")[0]) for line in listing.splitlines()}


def test_the_exports_are_pinned():
    exports = {name for kind, name in dynamic_symbols("--defined-only") if kind != "A"}
    assert exports == set(EXPORTS.split())


def test_it_needs_nothing_and_has_no_tls_or_executable_stack():
    assert {kind for kind, _ in dynamic_symbols("--undefined-only")} <= {"w", "v"}
    headers = run("readelf", "--wide", "--dynamic", "--segments", "--notes", PRELOAD).stdout
    assert "NEEDED" not in headers and " TLS " not in headers
    assert re.search(r"GNU_STACK.* RW ", headers)
    assert "SHSTK" in headers or "BTI" in headers


def test_no_record_lands_in_a_file_of_the_programs(tracer):
    library = tracer.library("libplain.so")
    outcome = tracer.steps("take-descriptors=own.txt", f"open={library}")
    assert (tracer.folder / "own.txt").read_bytes() == b""
    assert str(library) in outcome.paths and not outcome.gaps


@pytest.mark.parametrize(("size", "complete"), [(0, False), (100, False), (1 << 30, True)])
def test_a_file_size_limit_drops_records_and_not_the_program(tracer, size, complete):
    library = tracer.library("libplain.so")
    outcome = tracer.steps(f"limit-file-size={size}", f"open={library}", "ask")
    assert outcome.status == 0
    assert (str(library) in outcome.paths, not outcome.gaps) == (complete, complete)


def test_running_out_of_descriptors_makes_the_trace_incomplete(tracer):
    outcome = tracer.steps("use-all-descriptors", "open=libabsent.so")
    assert outcome.status == 0 and outcome.gaps


@pytest.mark.parametrize("name", ["./libplain.so", "libabsent.so"])
def test_the_same_dlopen_over_and_over_is_recorded_a_few_times(tracer, name):
    tracer.library("libplain.so")
    later = tracer.library("liblater.so")
    outcome = tracer.steps(f"open-often={name}", f"open={later}", "open=libother.so")
    assert 1 <= len(outcome.named(Path(name).name)) <= 10
    assert {failure["name"] for failure in outcome.failures} - {"libabsent.so"} == {"libother.so"}
    assert str(later) in outcome.paths and not outcome.gaps


def test_the_records_stop_growing_at_their_limit(host_tracer):
    script = """
        records=$CUDATRACE_RECORDS/records
        truncate -s 256M "$records" && "$0" open=libabsent.so
        stat -c %s "$records" && truncate -s 0 "$records" """
    outcome = host_tracer.traced("/bin/sh", "-c", script, host_tracer.probe)
    assert outcome.stdout.split()[-1] == str(256 << 20)
    assert outcome.status == 0 and outcome.gaps


def install_copy(folder):
    """Another installation, whose preload the loader takes for another object."""
    for part in ["bin/cudatrace", "lib/cudatrace/cudatrace-preload.so"]:
        (folder / part).parent.mkdir(parents=True)
        shutil.copy(PRELOAD.parents[2] / part, folder / part)
    return folder / "bin/cudatrace"


@pytest.mark.parametrize(
    "name", ["a b", "a:b", "/".join(["long" * 20] * 4)], ids=["space", "colon", "long"]
)
def test_an_awkward_installation_folder_works(host_tracer, name):
    cudatrace = install_copy(host_tracer.folder / name)
    trace = host_tracer.folder / "run.trace"
    outcome = Outcome(run(cudatrace, "-q", "-o", trace, host_tracer.probe, "say=hi"), trace)
    assert (outcome.stdout, outcome.stderr) == ("hi\n", "")
    assert outcome.processes[0].get("audited", False) == host_tracer.system.audits


@pytest.mark.parametrize("inner_flags", [[], ["--no-audit"]], ids=["audited", "unaudited"])
def test_two_copies_record_everything_once_for_both(host_tracer, inner_flags):
    library = host_tracer.library("libplain.so")
    trace = host_tracer.folder / "inner.trace"
    inner = [f"exec={install_copy(host_tracer.folder / 'other')}", "-qo", trace, *inner_flags]
    steps = [f"open={library}", "ask=libabsent.so"]
    outer = host_tracer.traced(host_tracer.probe, *inner, host_tracer.probe, *steps)
    expected = host_tracer.untraced(host_tracer.probe, *steps)
    assert (outer.status, outer.stdout, outer.stderr) == (0, expected.stdout, "")
    for outcome in [outer, Outcome(expected, trace)]:
        assert outcome.load("libplain.so")["path"] == str(library)
        assert "cannot open" in outcome.load("libabsent.so")["error"]
        assert not outcome.gaps and not outcome.named("cudatrace-preload.so")
