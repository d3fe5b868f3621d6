"""A cluster's job: long search paths, thousands of processes, and more than the records hold."""

from pathlib import Path

import pytest

from support.harness import compile_c, cudatrace_json, write_trace

CROWDED = 'truncate -s 193M "$CUDATRACE_RECORDS/records"'
RECORDS_SIZE = 'stat -c %s "$CUDATRACE_RECORDS/records"'

# Opens and closes so many links to one library, and then the libraries that follow.
CHURNER = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words)
{
    char name[300];
    for (int index = 0; index < atoi(words[1]); index++) {
        sprintf(name, "./%0200d.so", index);
        symlink("libplain.so", name);
        dlclose(dlopen(name, RTLD_NOW));
    }
    for (int index = 2; index < count; index++)
        puts(dlopen(words[index], RTLD_NOW) ? "ok" : dlerror());
    return 0;
}"""


@pytest.fixture
def audited(make_tracer):
    return make_tracer("host", "both")


def module_folders(tracer):
    folders = [tracer.folder / f"Module{number}/1.2.3-GCCcore-12.3.0/lib" for number in range(30)]
    for folder in folders:
        folder.mkdir(parents=True)
    return folders


def library_path(folders):
    return {"LD_LIBRARY_PATH": ":".join(map(str, folders))}


def searched_on_library_path(load):
    return [step["path"] for step in load["trail"] if step["rule"] == "ld_library_path"]


def test_ten_thousand_processes_with_module_folders_would_fit_the_records(audited):
    script = f"for each in $(seq 50); do ls >/dev/null; done; {RECORDS_SIZE}"
    outcome = audited.traced("/bin/sh", "-c", script, env=library_path(module_folders(audited)))
    assert int(outcome.stdout) / 50 * 10_000 < 192 << 20


def test_each_trail_is_whole_though_its_folders_are_recorded_once(audited):
    folders = module_folders(audited)
    # Real entries that look like the loader's own subfolders.
    folders[3:3] = [folders[3] / "stubs", audited.folder / "x86_64"]
    for folder in folders[3:5]:
        folder.mkdir()
    audited.library(folders[20] / "libplain.so")
    steps = ["open=libabsent.so", "open=libplain.so", "fork", "open=libother.so"]
    outcome = audited.steps(*steps, env=library_path(folders))
    for name, count in {"libc.so.6": 32, "libabsent.so": 32, "libplain.so": 21}.items():
        expected = [str(folder / name) for folder in folders[:count]]
        assert searched_on_library_path(outcome.load(name)) == expected
    assert len(searched_on_library_path(outcome.load("libother.so"))) == 32


def test_a_trail_that_many_processes_share_is_stored_a_few_times_and_read_for_all(audited):
    library = audited.library("lib/libplain.so")
    script = 'for each in $(seq 30); do RANK=$((each / 30)) "$0" open=libplain.so; done'
    env = library_path([*module_folders(audited), library.parent])
    outcome = audited.traced("/bin/sh", "-c", script, audited.probe, env=env)
    loads = outcome.named("libplain.so")
    assert len(loads) == 30 and sum("trail" in load for load in loads) == 8
    assert sum("environment" in process for process in outcome.processes) < 15

    # With only the last one left to answer for that library, its trail must come from its number.
    for load in loads[:-1]:
        load["name"] = load["path"] = load["opened"] = "/other/libother.so"
    trace = write_trace(audited.folder / "last.trace", outcome.records)
    (loaded,) = cudatrace_json("why", "libplain", trace)["libraries"]
    assert len(loaded["trail"]) == 31


def test_a_like_process_with_another_search_path_gets_its_own_explanation(host_tracer):
    library = host_tracer.library("lib/libplain.so")
    script = (
        '"$0" open=libplain.so; "$0" open=libplain.so; LD_LIBRARY_PATH=$1 "$0" open=libplain.so'
    )
    outcome = host_tracer.compare("/bin/sh", "-c", script, host_tracer.probe, library.parent)
    first, second, third = outcome.named("libplain.so")
    assert first["diagnosis"] == second["diagnosis"] and first["process"] != second["process"]
    assert third["found_by"] == "ld_library_path" and "diagnosis" not in third


@pytest.mark.parametrize("relative", [False, True])
def test_a_process_in_another_folder_differs_only_by_a_relative_entry(host_tracer, relative):
    folder = host_tracer.library("lib/libplain.so").parent
    (host_tracer.folder / "one").mkdir()
    (host_tracer.folder / "two").mkdir()
    script = 'for each in one two; do (cd $each; "$0" open=libplain.so); done'
    env = {"LD_LIBRARY_PATH": f"{':' * relative}{folder}"}
    outcome = host_tracer.compare("/bin/sh", "-c", script, host_tracer.probe, env=env)
    firsts = [Path(load["trail"][0]["path"]).parent.name for load in outcome.named("libplain.so")]
    assert firsts == (["one", "two"] if relative else ["lib", "lib"])


def test_crowded_records_are_kept_for_failures_and_cuda(host_tracer):
    plain, cuda = host_tracer.library("libplain.so"), host_tracer.library("libcudart.so.12")
    script = f"""{CROWDED}
        "$0" say=routine open={plain} ask
        "$0" say=cuda open={plain} ask fork open={cuda} ask
        "$0" say=failure open={plain} open=libabsent.so kill"""
    outcome = host_tracer.traced("/bin/sh", "-c", script, host_tracer.probe)
    kept = [each for each in outcome.processes if each["executable"] == str(host_tracer.probe)]
    assert [each["arguments"][1] for each in kept] == ["say=cuda", "say=cuda", "say=failure"]
    assert not any(each.get("never_started") for each in kept) and kept[-1]["exit_signal"] == 9
    assert [failure["name"] for failure in outcome.failures] == ["libabsent.so"]
    assert len(outcome.named("libplain.so")) == 2 and str(cuda) in outcome.paths
    assert any("only processes that used CUDA" in gap for gap in outcome.gaps)


def test_crowded_records_keep_a_program_that_lacks_a_library(audited):
    gone = audited.library("libgone.so", "-Wl,-soname,libgone.so")
    program = compile_c(audited.folder / "program", "int main(void) { return 0; }", gone)
    gone.unlink()
    outcome = audited.traced("/bin/sh", "-c", f"{CROWDED}; {program}")
    assert outcome.load("libgone.so")["diagnosis"]["missing_libraries"]


def test_one_busy_process_cannot_use_up_what_is_kept(audited):
    audited.library("libplain.so")
    cuda = audited.library("libcudart.so.12")
    churner = compile_c(audited.folder / "churner", CHURNER, "-ldl")
    script = f"{CROWDED}; {churner} 6000 {cuda} libabsent.so; {RECORDS_SIZE}"
    outcome = audited.traced("/bin/sh", "-c", script)
    assert int(outcome.stdout.split()[-1]) < (193 + 3) << 20
    assert [failure["name"] for failure in outcome.failures] == ["libabsent.so"]
    assert str(cuda) in outcome.paths
