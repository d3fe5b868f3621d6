"""The loader must choose what it would have chosen untraced, and the trace must say what."""

import os

import pytest

from .tracing import RPATH, RUNPATH, mapped_files


def test_the_loads_are_the_mapped_files(tracer):
    inner = tracer.library("deps/libinner.so.1")
    outer = tracer.library("libouter.so", inner, RUNPATH + "$ORIGIN/deps")
    outcome = tracer.steps(f"open={outer}", "maps", noisy=True)
    assert outcome.paths == mapped_files(outcome.stderr)
    assert not outcome.failures and not outcome.gaps
    assert outcome.load("libouter.so")["kind"] == "dlopen"
    assert outcome.load("libouter.so")["requested_by"] == str(tracer.probe)
    assert outcome.load("libinner.so.1").get("kind", "needed") == "needed"
    assert outcome.load("libinner.so.1")["requested_by"] == str(outer)


@pytest.mark.parametrize("tag", [RPATH, RUNPATH], ids=["rpath", "runpath"])
def test_dlopen_searches_on_its_true_callers_behalf(tracer, tag):
    tracer.needs_glibc()
    own = tracer.library("parts/libpart.so")
    stray = tracer.library("stray/libpart.so")
    front = tracer.library("libfront.so", tag + "$ORIGIN/parts")
    env = {"LD_LIBRARY_PATH": stray.parent}
    outcome = tracer.steps(f"open={front}", "ask=libpart.so", env=env)
    load = outcome.load("libpart.so")
    assert load["path"] == str(own if tag == RPATH else stray)
    assert load["requested_by"] == str(front)
    assert load["found_by"] == ("rpath" if tag == RPATH else "ld_library_path")
    assert load.get("trail_observed", False) == tracer.audited


def test_origin_in_a_name_is_the_callers_folder(tracer):
    tracer.needs_glibc()
    part = tracer.library("lib/libpart.so")
    front = tracer.library("lib/libfront.so")
    outcome = tracer.steps(f"open={front}", *["ask=$ORIGIN/libpart.so"] * 2)
    assert outcome.load("libpart.so")["path"] == str(part)
    assert not outcome.failures


def test_the_trail_lists_each_place_in_order(tracer):
    if not tracer.audited:
        pytest.skip("only the auditor sees the search")
    tracer.library("first/libother.so")
    tracer.library("second/libwanted.so")
    folders = [tracer.folder / "first", tracer.folder / "second"]
    env = {"LD_LIBRARY_PATH": ":".join(map(str, folders))}
    trail = tracer.steps("open=libwanted.so", env=env).load("libwanted.so")["trail"]
    assert [step["path"] for step in trail] == [f"{folder}/libwanted.so" for folder in folders]


def test_dlsym_next_and_default_see_their_true_caller(tracer):
    wrapper = """
        #include <dlfcn.h>
        #include <stdio.h>
        int puts(const char *text)
        {
            int (*next)(const char *) = dlsym(RTLD_NEXT, "puts");
            return next("wrapped") + next(text);
        }"""
    finder = """
        #include <dlfcn.h>
        int only_here;
        const char *answer(const char *name) { return dlsym(RTLD_DEFAULT, name) ? "yes" : "no"; }"""
    env = {"LD_PRELOAD": tracer.library("libwrapper.so", source=wrapper)}
    library = tracer.library("libfinder.so", source=finder)
    outcome = tracer.steps("say=hello", f"open={library}", "ask=only_here", env=env)
    assert "wrapped\nhello\n" in outcome.stdout
    assert ("answer: yes" in outcome.stdout) == bool(tracer.system.glibc)
    assert outcome.load("libwrapper.so")["kind"] == "preloaded"


def test_another_preloads_dlopen_still_runs(tracer):
    wrapper = """
        #include <dlfcn.h>
        #include <stdio.h>
        void *dlopen(const char *name, int mode)
        {
            printf("wrapper saw %s\\n", name);
            return ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(name, mode);
        }"""
    env = {"LD_PRELOAD": tracer.library("libwrapper.so", source=wrapper)}
    library = tracer.library("libplain.so")
    outcome = tracer.steps(f"open={library}", env=env)
    assert outcome.stdout.count("wrapper saw") == 1
    assert outcome.load("libplain.so")["path"] == str(library)


def test_no_driver_name_is_defined(tracer):
    weak = """
        extern int cuInit(unsigned) __attribute__((weak));
        const char *answer(const char *unused) { return cuInit ? "defined" : "null"; }"""
    underlinked = "int cuInit(unsigned); int start(void) { return cuInit(0); }"
    outcome = tracer.steps(
        "find=cuInit",
        f"open={tracer.library('libweak.so', source=weak)}",
        "ask",
        f"open={tracer.library('libunderlinked.so', source=underlinked)}",
    )
    assert "find: absent" in outcome.stdout and "answer: null" in outcome.stdout
    assert "cuInit" in outcome.load("libunderlinked.so")["error"]


def test_a_load_names_the_file_as_it_was_then(tracer):
    real = tracer.library("store/libreal.so.1.2")
    link = tracer.folder / "liblink.so"
    link.symlink_to(real)
    load = tracer.steps("open=./liblink.so", "ask", "chdir=/").load("liblink.so")
    status = real.stat()
    assert (load["opened"], load["path"]) == (str(link), str(real))
    assert load["identity"] == {
        "device": status.st_dev,
        "inode": status.st_ino,
        "size": status.st_size,
        "modified_ns": status.st_mtime_ns,
    }


def test_a_late_scan_finds_a_relative_name_after_chdir(tracer):
    library = tracer.library("libbare.so", "-nostartfiles")
    assert tracer.steps("open=./libbare.so", "chdir=/").load("libbare.so")["path"] == str(library)


def test_odd_bytes_in_a_path_survive(tracer):
    library = tracer.folder / "a b\té\n" / "libodd.so"
    os.renames(tracer.library("libodd.so"), library)
    assert tracer.steps(f"open={library}").load("libodd.so")["path"] == str(library)


def test_an_unloaded_library_stays_in_the_trace(tracer):
    tracer.needs_glibc()
    passing, staying = tracer.library("libpassing.so"), tracer.library("libstaying.so")
    outcome = tracer.steps(f"open={passing}", "close", f"open={staying}")
    assert outcome.load("libpassing.so")["unloaded"]
    assert not outcome.load("libstaying.so").get("unloaded")
    assert not outcome.failures


@pytest.mark.parametrize("threads", [[], ["add-thread"]], ids=["alone", "threaded"])
@pytest.mark.parametrize("then", [[], ["close"], ["ask", "kill"]], ids=["exit", "close", "dlsym"])
def test_a_library_with_no_init_is_found_by_a_later_scan(tracer, threads, then):
    library = tracer.library("libbare.so", "-nostartfiles")
    outcome = tracer.steps(*threads, f"open={library}", *then)
    assert outcome.load("libbare.so")["path"] == str(library)
    assert not outcome.failures


def test_a_profiled_program_keeps_its_gmon_start(tracer):
    tracer.needs_glibc()
    probe = tracer.system.probe(tracer.folder / "profiled", "-pg", "-no-pie", "-rdynamic")
    library = tracer.library("libplain.so")
    outcome = tracer.traced(probe, f"open={library}", "maps")
    assert outcome.paths == mapped_files(outcome.stderr) and str(library) in outcome.paths
    assert (tracer.folder / "gmon.out").exists()


@pytest.mark.parametrize("step", ["open-deep", "open-deep-lazy"])
def test_deep_binding_does_not_get_past_the_stubs(tracer, step):
    tracer.needs_glibc()
    front = tracer.library("libfront.so", "-Wl,-z,relro")
    load = tracer.steps(f"{step}={front}", "ask=libabsent.so").load("libabsent.so")
    assert load["requested_by"] == str(front)
    assert "cannot open shared object file" in load["error"]


def test_relro_is_protected_again_after_a_rewrite(tracer):
    tracer.needs_glibc()
    source = """
        #include <dlfcn.h>
        #include <fcntl.h>
        #include <unistd.h>
        void *(*const opener)(const char *, int) = dlopen;
        const char *answer(const char *name)
        {
            (*(void *(*const volatile *)(const char *, int))&opener)(name, RTLD_NOW);
            return read(open("/dev/zero", O_RDONLY), (void *)&opener, 1) < 0 ? "shut" : "open";
        }"""
    library = tracer.library("libtable.so", "-Wl,-z,relro,-z,now", source=source)
    outcome = tracer.steps(f"open-deep={library}", "ask=libabsent.so")
    assert "answer: shut" in outcome.stdout
    assert outcome.load("libabsent.so")["requested_by"] == str(library)


def test_dlmopen_is_seen_or_makes_the_trace_incomplete(tracer):
    tracer.needs_glibc()
    library = tracer.library("libapart.so")
    outcome = tracer.steps(f"open-apart={library}", "ask")
    assert "answer: libapart.so" in outcome.stdout and not outcome.failures
    assert (str(library) in outcome.paths) == tracer.audited
    assert any("dlmopen" in gap for gap in outcome.gaps) != tracer.audited


def test_a_load_in_a_constructor_precedes_ours(tracer):
    early = tracer.library("libearly.so")
    source = f"""
        #include <dlfcn.h>
        #include <unistd.h>
        __attribute__((constructor)) static void start(void)
        {{
            _exit(dlopen("{early}", RTLD_NOW) ? 7 : 8);
        }}"""
    starter = tracer.library("libstarter.so", source=source)
    program = tracer.system.program(
        tracer.folder / "program", "int main(void) { return 0; }", starter, RUNPATH + "$ORIGIN"
    )
    outcome = tracer.compare(program)
    assert outcome.status == 7
    assert outcome.load("libearly.so")["requested_by"] == str(starter)


def test_a_weak_dlopen_without_libdl_fails_cleanly(tracer):
    """The one known difference: before glibc 2.34 this reference is null untraced."""
    if not tracer.system.glibc or tracer.system.glibc >= (2, 34):
        pytest.skip("this libc always has dlopen")
    source = """
        extern void *dlopen(const char *, int) __attribute__((weak));
        int main(void) { return dlopen && dlopen("libm.so.6", 2); }"""
    program = tracer.system.program(tracer.folder / "program", source, "-fPIE", "-pie")
    assert tracer.compare(program).status == 0


def test_a_struct_comes_back_whole_through_the_plt(tracer):
    shape = "struct wide { long parts[8]; }; struct wide make(double scale)"
    library = tracer.library(
        "libwide.so", source=shape + "{ return (struct wide){{[7] = scale}}; }"
    )
    source = shape + "; int main(void) { return make(42.0).parts[7]; }"
    program = tracer.system.program(
        tracer.folder / "program", source, library, RUNPATH + "$ORIGIN", "-Wl,-z,lazy"
    )
    assert tracer.compare(program).status == 42


def test_a_library_linked_above_its_address_loads(tracer):
    """The vDSO of a kernel before 3.16 is such an object."""
    library = tracer.library("libhigh.so", "-Wl,-Ttext-segment=0xffffffffff700000")
    outcome = tracer.steps(f"open={library}", "ask")
    assert "answer: libhigh.so" in outcome.stdout and str(library) in outcome.paths


def test_a_variable_with_a_driver_functions_name_is_left_alone(tracer):
    table = tracer.library("libtable.so", source="void *cuInit;")
    source = """
        #include <dlfcn.h>
        extern void *cuInit;
        const char *answer(const char *table)
        {
            cuInit = "stored";
            return *(const char **)dlsym(dlopen(table, RTLD_NOW), "cuInit");
        }"""
    user = tracer.library("libuser.so", table, RUNPATH + "$ORIGIN", source=source)
    assert "answer: stored" in tracer.steps(f"open={user}", f"ask={table}").stdout


def test_a_library_between_another_objects_segments_is_its_own_caller(tracer):
    """The kernel leaves such holes in the program and in an old ld.so."""
    probe = tracer.system.probe(
        tracer.folder / "spread", "-no-pie", "-Wl,-z,max-page-size=0x200000"
    )
    front = tracer.library("libfront.so", "-Wl,-Ttext-segment=0x500000")
    outcome = tracer.compare(probe, f"open={front}", "ask=libabsent.so")
    assert outcome.load("libabsent.so")["requested_by"] == str(front)
