"""What the trace holds about a load that failed, and the changes of path that cure it."""

import re
import signal

import pytest

from support.environments import write
from support.harness import compile_c, compile_library, run
from support.standins import (
    NEW_ABI_SYMBOL,
    NEW_SYMBOL,
    OLD_ABI_SYMBOL,
    OLD_SYMBOL,
    defining,
    using,
)

CALLER = "void fresh(void); int main(void) { fresh(); }"


@pytest.fixture
def app(stamps, tmp_path):
    return stamps.program(tmp_path / "app")


def provider_and_user(tmp_path, has, needs):
    """A user in `own` that needs `needs`, and a provider in `stale` that has only `has`."""
    own = compile_library(tmp_path / "own" / "libprovider.so.1", defining(needs))
    stale = compile_library(tmp_path / "stale" / "libprovider.so.1", defining(has))
    tag = "-Wl,--enable-new-dtags,-rpath,$ORIGIN"
    return stale, compile_library(own.with_name("libuser.so"), using(needs), own, tag)


def test_the_loaders_own_option_replaces_the_library_path(traced, app, tmp_path):
    stale, user = provider_and_user(tmp_path, ["old"], ["fresh"])
    loader = re.search(r"interpreter: (.*)]", run("readelf", "-l", app).stdout)[1]
    by_variable = traced(loader, app, f"0:{user}", LD_LIBRARY_PATH=stale.parent)
    assert [replay["change"] for replay in by_variable.diagnosis["replays"]] == [
        "drop_library_path"
    ]
    option = ["--library-path", stale.parent]
    by_option = traced(loader, *option, app, f"0:{user}", LD_LIBRARY_PATH=stale.parent)
    assert by_option.diagnosis["missing_symbols"] == by_variable.diagnosis["missing_symbols"]
    assert not any("library_path" in r["change"] for r in by_option.diagnosis.get("replays", []))
    alone = traced(loader, *option, app, f"0:{stale.name}")
    assert alone.winner(stale.name) == (str(stale), "ld_library_path", None)


def test_every_missing_library_is_listed(traced, stamps, app, tmp_path):
    inner = stamps.library(tmp_path / "libinner.so", needed=["libthird.so", "libfirst.so"])
    top = stamps.library(
        tmp_path / "libtop.so", needed=["libfirst.so", inner.name, "libsecond.so"], rpath="$ORIGIN"
    )
    missing = traced(app, f"0:{top}").diagnosis["missing_libraries"]
    assert [(library["name"], library["needed_by"]) for library in missing] == [
        ("libfirst.so", str(top)),
        ("libsecond.so", str(top)),
        ("libthird.so", str(inner)),
    ]


@pytest.mark.parametrize(
    ("has", "needs", "nearest", "other_abi"),
    [
        (OLD_SYMBOL, NEW_SYMBOL, "VariableInfo::VariableInfo(at::Tensor const&)", False),
        (OLD_ABI_SYMBOL, NEW_ABI_SYMBOL, "unsigned int, std::string const&)", True),
        (NEW_ABI_SYMBOL, OLD_ABI_SYMBOL, "std::allocator<char> > const&)", True),
        ("_ZNK3c104Name3strEv", "_ZNK3c104Name3strB5cxx11Ev", "c10::Name::str() const", True),
        ("link_create_12_1", "link_create_12_4", "link_create_12_1", False),
        ("link_destroy", "link_create", None, False),
        ("_ZN3c105otherEv", "_ZN3c106absentEv", None, False),
    ],
)
def test_the_nearest_export(traced, app, tmp_path, has, needs, nearest, other_abi):
    stale, user = provider_and_user(tmp_path, [has], [needs])
    (symbol,) = traced(app, f"0:{user}", LD_LIBRARY_PATH=stale.parent).diagnosis["missing_symbols"]
    assert (symbol["name"], symbol["needed_by"]) == (needs, str(user))
    assert symbol["provider"] == str(stale)
    assert ("demangled" in symbol) == needs.startswith("_Z")
    assert symbol["nearest"].endswith(nearest) if nearest else "nearest" not in symbol
    assert symbol.get("other_string_abi", False) == other_abi


def test_all_symbols_are_counted_and_the_loaders_comes_first(traced, app, tmp_path):
    stale, user = provider_and_user(tmp_path, [], [f"function{n}" for n in range(30)])
    run = traced(app, f"0:{user}", LD_LIBRARY_PATH=stale.parent)
    assert run.diagnosis["missing_symbol_count"] == 30
    assert f"symbol: {run.diagnosis['missing_symbols'][0]['name']}\n" in run.result.stdout
    assert run.diagnosis["providers"][0]["better_copy"] == str(user.with_name(stale.name))


def test_a_symbol_of_a_local_library_is_out_of_scope(traced, app, tmp_path):
    holder = compile_library(tmp_path / "libholder.so", defining(["held"]))
    user = compile_library(tmp_path / "libuser.so", using(["held"]))
    (symbol,) = traced(app, f"0:{holder}", f"0:{user}").diagnosis["missing_symbols"]
    assert symbol["out_of_scope"] and symbol["provider"] == str(holder)


def test_a_missing_version_beside_the_newest(traced, app, tmp_path):
    def versioned(folder, script):
        flag = f"-Wl,--version-script={write(tmp_path / f'{folder}.map', script)}"
        return compile_library(tmp_path / folder / "libv.so.1", defining(["f"]), flag)

    new, old = versioned("new", "V_1.11 { f; };"), versioned("old", "V_1.10 { f; }; V_1.9 {};")
    user = compile_library(tmp_path / "libuser.so", using(["f"]), new)
    assert traced(app, f"0:{user}", LD_LIBRARY_PATH=old.parent).diagnosis["missing_versions"] == [
        {"name": "V_1.11", "needed_by": str(user), "provider": str(old), "newest": "V_1.10"}
    ]


def test_a_failure_that_nobody_read(traced, tmp_path):
    stale, user = provider_and_user(tmp_path, [], ["fresh"])
    source = f'#include <dlfcn.h>\nint main(void) {{ return !dlopen("{user}", RTLD_NOW); }}'
    run = traced(compile_c(tmp_path / "app", source, "-ldl"), LD_LIBRARY_PATH=stale.parent)
    assert "error" not in run.load(user.name)
    assert run.diagnosis["message"] == f"{user}: undefined symbol: fresh"


@pytest.mark.parametrize("at_startup", [False, True])
def test_a_truncated_library_kills_the_process(traced, stamps, tmp_path, at_startup):
    cut = compile_library(tmp_path / "libcut.so", "char table[1 << 20] = {1};")
    cut.write_bytes(cut.read_bytes()[:4096])
    top = stamps.library(tmp_path / "libtop.so", needed=[cut.name], rpath="$ORIGIN")
    app = stamps.program(tmp_path / "app", needed=[top] if at_startup else [])
    run = traced(app, f"0:{top}")
    assert run.result.returncode == -signal.SIGBUS
    (damaged,) = run.diagnosis["damaged_files"]
    assert (damaged["path"], damaged["damage"], damaged["size"]) == (str(cut), "truncated", 4096)
    assert damaged["expected_size"] > 1 << 20


@pytest.mark.parametrize(("binding", "stage"), [("now", "startup"), ("lazy", "call")])
def test_a_symbol_lookup_error(traced, tmp_path, binding, stage):
    stale, user = provider_and_user(tmp_path, [], ["fresh"])
    app = compile_c(tmp_path / "app", CALLER, user.with_name(stale.name), f"-Wl,-z,{binding}")
    run = traced(app, LD_LIBRARY_PATH=f"{stale.parent}:{user.parent}")
    assert "symbol lookup error" in run.result.stderr
    assert run.diagnosis["stage"] == stage
    assert run.diagnosis["missing_symbols"][0]["name"] == "fresh"
    assert run.diagnosis["replays"][0]["entries"] == [str(stale.parent)]


def test_status_127_alone_blames_nothing(traced):
    run = traced("sh", "-c", "/bin/true; no-such-command")
    assert run.result.returncode == 127
    assert not [load for load in run.loads if load.get("failed")]


def test_ldd_is_no_failed_start(traced, tmp_path):
    user = compile_library(tmp_path / "libuser.so", using(["supplied_by_the_program"]))
    assert not [load for load in traced("ldd", user).loads if "diagnosis" in load]


def test_a_replay_drops_every_entry_with_a_stale_copy(traced, app, tmp_path):
    stale, user = provider_and_user(tmp_path, [], ["fresh"])
    second = compile_library(tmp_path / "second" / stale.name)
    (tmp_path / "alias").symlink_to(stale.parent)
    entries = [stale.parent, "/kept", tmp_path / "alias", second.parent]
    path = ":".join(map(str, entries))
    replay = traced(app, f"0:{user}", LD_LIBRARY_PATH=path).diagnosis["replays"][0]
    assert (replay["value"], replay["path"]) == ("/kept", str(user.with_name(stale.name)))
    assert "opened" in run(app, f"0:{user}", env={"LD_LIBRARY_PATH": replay["value"]}).stdout


def test_a_replay_keeps_an_entry_that_another_load_needs(traced, app, tmp_path):
    stale, user = provider_and_user(tmp_path, [], ["fresh"])
    other = compile_library(stale.with_name("libother.so"))
    run = traced(app, f"0:{user}", f"0:{other.name}", LD_LIBRARY_PATH=stale.parent)
    changes = [replay.get("change") for replay in run.diagnosis["replays"]]
    assert changes == ["add_library_path", "add_preload"]


@pytest.mark.parametrize(
    ("script", "text", "line"),
    [
        ("home/.bashrc", "# LD_LIBRARY_PATH=~/../stale\nexport LD_LIBRARY_PATH=~/../stale", 2),
        ("home/.zshrc", 'X="$HOME/.."\nLD_LIBRARY_PATH="${X}/stale${LD_LIBRARY_PATH:+:$X}"', 2),
        ("home/.profile", "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$HOME/../stale\r\n", 1),
        ("home/etc/conda/activate.d/a.sh", "export LD_LIBRARY_PATH=$CONDA_PREFIX/../stale", 1),
        ("home/.bashrc", "export LD_LIBRARY_PATH=~/../stale2 \nPATH=~/../stale", None),
    ],
)
def test_where_an_entry_is_set(traced, app, tmp_path, script, text, line):
    _, user = provider_and_user(tmp_path, [], ["fresh"])
    script, home = write(tmp_path / script, text), tmp_path / "home"
    run = traced(app, f"0:{user}", LD_LIBRARY_PATH=f"{home}/../stale", CONDA_PREFIX=home)
    replay = run.diagnosis["replays"][0]
    assert (replay.get("set_in"), replay.get("set_at_line")) == (line and str(script), line)
