"""Failed loads are recorded with the loader's words, and nothing else is taken for one."""

import signal

import pytest

from .tracing import RUNPATH

NEEDS_SYMBOL = "extern int absent_symbol; int *address = &absent_symbol;"


def test_the_error_is_the_one_that_the_program_read(tracer):
    outcome = tracer.steps("open=libabsent.so", "error")
    (failure,) = outcome.failures
    assert failure["name"] == "libabsent.so" and failure["requested_by"] == str(tracer.probe)
    assert f"open: {failure['error']} (errno" in outcome.stdout
    assert "error: none" in outcome.stdout


def test_a_pending_error_is_left_for_the_program(tracer):
    outcome = tracer.steps("open-unread=libabsent.so", "fork-idle=1", "error")
    assert "error: " + outcome.load("libabsent.so")["error"] in outcome.stdout


def test_a_failure_that_nobody_reads_is_still_one(tracer):
    library = tracer.library("libplain.so")
    outcome = tracer.steps("open-unread=libabsent.so", f"open={library}")
    (failure,) = outcome.failures
    assert failure["name"] == "libabsent.so" and "error" not in failure


@pytest.mark.parametrize("step", ["open", "open-unread"])
def test_an_undefined_symbol_undoes_the_load(tracer, step):
    helper = tracer.library("libhelper.so")
    broken = tracer.library("libbroken.so", helper, RUNPATH + "$ORIGIN", source=NEEDS_SYMBOL)
    outcome = tracer.steps(f"{step}={broken}", "say=done")
    assert outcome.failures[0]["path"] == str(broken)
    assert not {str(broken), str(helper)} & outcome.paths
    assert ("absent_symbol" in outcome.failures[0].get("error", "")) == (step == "open")


def test_a_missing_dependency_fails_the_dlopen(tracer):
    gone = tracer.library("libgone.so")
    front = tracer.library("libfront.so", gone)
    gone.unlink()
    outcome = tracer.steps(f"open={front}")
    assert outcome.failures[0]["name"] == str(front)
    assert "libgone.so" in outcome.failures[0]["error"]
    if tracer.audited:
        assert outcome.load("libgone.so")["requested_by"] == str(front)


def test_a_retry_that_works_is_a_failure_and_a_load(tracer):
    hidden = tracer.library("hidden/libhidden.so")
    front = tracer.library("libfront.so", hidden)
    tracer.needs_glibc()
    outcome = tracer.steps(f"open={front}", f"open={hidden}", f"open={front}")
    assert [load.get("failed", False) for load in outcome.named("libfront.so")] == [True, False]


def test_a_missing_library_at_start_up_is_named(tracer):
    gone = tracer.library("libgone.so")
    program = tracer.system.program(tracer.folder / "program", "int main(void) {}", gone)
    gone.unlink()
    outcome = tracer.compare(program)
    assert outcome.status == 127
    if tracer.audited:
        assert outcome.processes[0]["never_started"]
        assert [failure["name"] for failure in outcome.failures] == ["libgone.so"]


def test_a_truncated_library_is_named_though_it_kills_the_process(tracer):
    tracer.needs_glibc()
    library = tracer.library("libcut.so", source="char data[1 << 20] = {1};")
    library.write_bytes(library.read_bytes()[:2048])
    outcome = tracer.steps(f"open={library}", noisy=True)
    # Red Hat's 2.17 checks the size first.
    assert outcome.status == -signal.SIGBUS or "past end of file" in outcome.stdout
    (failure,) = outcome.failures
    assert (failure["path"], failure["identity"]["size"]) == (str(library), 2048)


@pytest.mark.parametrize("name", ["libreal.so.1", "./libreal.so.1", "./libalias.so", "libalias.so"])
def test_a_file_that_is_already_loaded_is_no_failure(tracer, name):
    real = tracer.library("libreal.so.1")
    (tracer.folder / "libalias.so").symlink_to(real)
    env = {"LD_LIBRARY_PATH": tracer.folder}
    outcome = tracer.steps(f"open={real}", f"open={name}", env=env)
    assert outcome.stdout.count("open: ok") == 2
    assert not outcome.failures
    assert [load.get("path") for load in outcome.loads].count(str(real)) == 1


def test_a_question_is_no_failure(tracer):
    library = tracer.library("libplain.so")
    outcome = tracer.steps("open-if-loaded=libabsent.so", f"open-if-loaded={library}")
    assert not outcome.failures and str(library) not in outcome.paths


def test_a_dlsym_miss_is_not_the_dlopens_error(tracer):
    library = tracer.library("libsilent.so", source="int nothing;")
    outcome = tracer.steps(f"open={library}", "ask", f"open={library}", "ask")
    assert outcome.stdout.count("answer") == 4
    assert not outcome.failures and "error" not in outcome.load("libsilent.so")
