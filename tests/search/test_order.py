"""One test for each of the loader's rules. The real loader picks the file; the trace says why."""

import os
import platform
import re
import shutil

import pytest

from support.environments import write
from support.harness import CUDATRACE, read_trace, run
from support.stamp import make_foreign

NAME = "libx.so.1"


@pytest.fixture
def copy_in(stamps, tmp_path):
    return lambda folder, name=NAME, **tags: stamps.library(tmp_path / folder / name, **tags)


@pytest.fixture
def program(stamps, tmp_path):
    return lambda **tags: stamps.program(tmp_path / "bin" / "app", **tags)


def found(path, rule, tag_owner=None):
    return str(path), rule, tag_owner and str(tag_owner)


def test_rpath_beats_ld_library_path(traced, copy_in, program):
    first, second = copy_in("a"), copy_in("b")
    app = program(needed=[NAME], rpath=first.parent)
    assert traced(app, LD_LIBRARY_PATH=second.parent).winner(NAME) == found(first, "rpath", app)


def test_ld_library_path_beats_runpath(traced, copy_in, program):
    first, second = copy_in("a"), copy_in("b")
    app = program(needed=[NAME], runpath=second.parent)
    assert traced(app, LD_LIBRARY_PATH=first.parent).winner(NAME) == found(first, "ld_library_path")
    assert traced(app).winner(NAME) == found(second, "runpath", app)


def test_rpath_is_inherited_by_dependencies(traced, copy_in, program):
    copy, middle = copy_in("a"), copy_in("a", "libmiddle.so", needed=[NAME])
    top = copy_in("top", "libtop.so", needed=[middle.name], rpath=copy.parent)
    run = traced(program(), f"0:{top}")
    assert run.winner(NAME) == found(copy, "rpath", top)
    assert run.load(NAME)["requested_by"] == str(middle)


def test_runpath_is_not_inherited(traced, copy_in, program):
    copy, middle = copy_in("a"), copy_in("a", "libmiddle.so", needed=[NAME])
    (missing,) = traced(program(needed=[middle.name], runpath=copy.parent)).diagnosis[
        "missing_libraries"
    ]
    assert missing == {"name": NAME, "needed_by": str(middle), "copies": [str(copy)]}


def test_runpath_turns_off_every_rpath(traced, copy_in, program):
    inherited, own, by_runpath = copy_in("a"), copy_in("b"), copy_in("c")
    middle = copy_in("a", "libm1.so", needed=[NAME], rpath=own.parent, runpath=by_runpath.parent)
    app = program(needed=[middle.name], rpath=inherited.parent)
    assert traced(app).winner(NAME) == found(by_runpath, "runpath", middle)


def test_dlopen_passes_on_only_the_programs_rpath(traced, copy_in, program):
    of_opener, of_program = copy_in("a"), copy_in("b")
    plugin = copy_in("a", "libplugin.so", needed=[NAME])
    opener = copy_in("b", "libopener.so", rpath=of_opener.parent)
    app = program(rpath=of_program.parent)
    run = traced(app, f"0:{opener.name}", f"1:{plugin.name}")
    assert run.winner(plugin.name) == found(plugin, "rpath", opener)
    assert run.winner(NAME) == found(of_program, "rpath", app)


def test_origin_is_the_folder_of_the_link(traced, copy_in, program, tmp_path):
    beside_link, _ = copy_in("links"), copy_in("real")
    top = copy_in("real", "libtop.so", needed=[NAME], runpath="$ORIGIN")
    (tmp_path / "links" / top.name).symlink_to(top)
    run = traced(program(), f"0:{tmp_path}/links/{top.name}")
    assert run.winner(NAME) == found(beside_link, "runpath", top)


def test_origin_of_the_program_is_its_real_folder(traced, copy_in, program, tmp_path):
    copy, app = copy_in("lib"), program(needed=[NAME], runpath="${ORIGIN}/../lib")
    (tmp_path / "alias").symlink_to(app)
    assert traced(tmp_path / "alias").winner(NAME) == found(copy, "runpath", app)


@pytest.mark.parametrize("token", ["$LIB", "${PLATFORM}"])
def test_tokens_expand_as_this_loader_does(traced, copy_in, program, tmp_path, token):
    app = program(needed=[NAME], runpath=f"{tmp_path}/t/{token}")
    tried = re.findall(
        f"trying file=({tmp_path}/.*)/{NAME}", run(app, env={"LD_DEBUG": "libs"}).stderr
    )
    copy = copy_in(tried[-1])
    assert traced(app).winner(NAME) == found(copy, "runpath", app)


@pytest.mark.parametrize("value", ["/absent:", ":/absent", "/absent;.", "sub/.."])
def test_empty_and_relative_entries(traced, copy_in, program, tmp_path, value):
    copy = copy_in(".")
    (tmp_path / "sub").mkdir()
    run = traced(program(needed=[NAME]), LD_LIBRARY_PATH=value)
    assert run.winner(NAME) == found(copy, "ld_library_path")


def test_an_empty_variable_is_not_the_working_directory(traced, copy_in, program):
    copy_in(".")
    load = traced(program(), f"0:{NAME}", LD_LIBRARY_PATH="").load(NAME)
    assert load["failed"] and load["diagnosis"]["missing_libraries"][0]["name"] == NAME


def test_a_preload_answers_to_its_soname(traced, copy_in, program):
    preloaded, named = copy_in("a", "libother.so", soname=NAME), copy_in("b")
    run = traced(program(needed=[NAME], rpath=named.parent), LD_PRELOAD=preloaded)
    assert run.winner("libother.so") == found(preloaded, "ld_preload")
    assert str(named) not in [load.get("path") for load in run.loads]


def test_a_loaded_file_under_another_name_is_no_failure(traced, copy_in, program):
    copy = copy_in("a")
    copy.with_name("libx.so").symlink_to(NAME)
    run = traced(program(needed=[NAME], rpath=copy.parent), "0:libx.so")
    assert "opened" in run.result.stdout
    assert not [load for load in run.loads if load.get("failed")]


@pytest.mark.parametrize("other_class", [False, True])
def test_another_architecture_is_passed_over(traced, copy_in, program, other_class):
    foreign, native = make_foreign(copy_in("a"), other_class), copy_in("b")
    run = traced(program(needed=[NAME]), LD_LIBRARY_PATH=f"{foreign.parent}:{native.parent}")
    assert run.winner(NAME) == found(native, "ld_library_path")
    assert [step["path"] for step in run.load(NAME)["trail"]] == [str(foreign), str(native)]


@pytest.mark.parametrize("subfolder", ["glibc-hwcaps/x86-64-v2", "tls"])
def test_subfolders_come_before_their_folder(traced, copy_in, program, subfolder):
    plain, special = copy_in("a"), copy_in(f"a/{subfolder}")
    app = program(needed=[NAME], runpath=plain.parent)
    if str(special) not in run(app).stdout:
        pytest.skip(f"this loader does not search {subfolder}")
    assert traced(app).winner(NAME) == found(special, "runpath", app)


def test_a_loop_of_links_ends_its_list(traced, copy_in, program, tmp_path):
    later, by_runpath = copy_in("b"), copy_in("c")
    (tmp_path / NAME).symlink_to(NAME)
    app = program(needed=[NAME], runpath=by_runpath.parent)
    run = traced(app, LD_LIBRARY_PATH=f"{tmp_path}:{later.parent}")
    assert run.winner(NAME) == found(by_runpath, "runpath", app)


def test_nodeflib_shuns_the_system(traced, copy_in, program):
    top = copy_in("a", "libtop.so", needed=["libutil.so.1"], nodeflib=True)
    run = traced(program(), f"0:{top}")
    assert "failed libutil.so.1" in run.result.stdout
    assert run.diagnosis["missing_libraries"][0]["name"] == "libutil.so.1"


def test_a_miss_ends_with_this_loaders_default_folders(traced, program):
    log = run(program(), f"0:{NAME}", env={"LD_DEBUG": "libs", "LD_LIBRARY_PATH": None}).stderr
    tried = re.findall(f"trying file=(.*)/{NAME}", log)
    subfolder = re.compile("/(glibc-hwcaps|tls|haswell|avx512_1|x86_64|aarch64|atomics)(/|$)")
    folders = [folder for folder in tried if not subfolder.search(folder)]
    trail = traced(program(), f"0:{NAME}").load(NAME)["trail"]
    assert [(s["path"], s["rule"]) for s in trail] == [
        (f"{f}/{NAME}", "default_path") for f in folders
    ]


def test_default_folders_hold_what_the_cache_does_not_list(traced, program):
    libc = next(line for line in run(program()).stdout.split() if line.endswith("/libc.so.6"))
    folder = os.path.dirname(libc)
    listed = run("/sbin/ldconfig", "-p").stdout
    names = (name for name in sorted(os.listdir(folder)) if name.startswith(("libz.", "libacl.")))
    name = next((n for n in names if f"\t{n} " not in listed and ".so." in n), None)
    if not name:
        pytest.skip("no system library has a file name that the cache lacks")
    run_ = traced(program(), f"0:{name}")
    assert run_.winner(name)[1] == "default_path"
    assert run_.winner("libc.so.6")[1] == "ld_so_cache"


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
@pytest.mark.parametrize("cache_format", ["old", "compat", "new"])
def test_each_format_of_the_cache(copy_in, program, tmp_path, cache_format, flags):
    if not shutil.which("unshare") or run("unshare", "-Urm", "true").returncode:
        pytest.skip("a private ld.so.cache needs user namespaces")
    plain, cache, trace = copy_in("a"), tmp_path / "cache", tmp_path / "trace"
    if cache_format == "new" and platform.machine() == "x86_64":
        copy_in("a/glibc-hwcaps/x86-64-v2")
    settings = write(tmp_path / "ld.so.conf", f"{plain.parent}\n")
    script = """
        mount -t tmpfs none /var/cache
        /sbin/ldconfig -X -c "$1" -C "$2" -f "$3" && mount --bind "$2" /etc/ld.so.cache
        shift 3 && exec "$@"
    """
    command = [CUDATRACE, "-q", "-o", trace, *flags, program(needed=[NAME])]
    result = run(
        "unshare", "-Urm", "sh", "-ec", script, "-", cache_format, cache, settings, *command
    )
    assert result.returncode == 0, result.stderr
    (load,) = [load for load in read_trace(trace)["loads"] if load["name"] == NAME]
    assert load["found_by"] == "ld_so_cache" and load["trail"][-1]["path"] in result.stdout


def test_the_rule_is_unknown_where_the_model_cannot_follow(copy_in, program, tmp_path):
    copy, trace = copy_in("a"), tmp_path / "trace"
    script = f'"$0" && mv {copy.parent} {tmp_path}/moved'
    app = program(needed=[NAME], runpath=copy.parent)
    run(CUDATRACE, "-q", "-o", trace, "--no-audit", "sh", "-c", script, app)
    (load,) = [load for load in read_trace(trace)["loads"] if load["name"] == NAME]
    assert load["path"] == str(copy) and "found_by" not in load and "trail" not in load


def test_only_the_auditor_observes(copy_in, program, tmp_path):
    app, trace = program(needed=[NAME], runpath=copy_in("a").parent), tmp_path / "trace"
    marks = {"found_by_observed", "trail_observed", "requester_inferred"}
    run(CUDATRACE, "-q", "-o", trace, "--no-audit", app)
    (load,) = [load for load in read_trace(trace)["loads"] if load["name"] == NAME]
    assert marks & set(load) == {"requester_inferred"}
