"""The real loader is the oracle: for the traced program, the auditor's trail, and the model."""

import os
import re

import pytest

from loader.systems import other_glibc
from search import ld_debug
from search.layouts import FOLDERS, Layout
from support.harness import CUDATRACE, read_trace, run
from support.stamp import Stamps

SEEDS = range(int(os.environ.get("CUDATRACE_LAYOUTS", 500)))


def is_ours(name):
    return bool(re.search(r"lib[a-g]\.so\.1", name))


class Oracle:
    def __init__(self, layout, enter=()):
        self.layout, self.enter = layout, enter
        self.options = {"cwd": layout.directory, "env": layout.variables}
        self.plain = run(*enter, *layout.command, **self.options)
        variables = {**layout.variables, "LD_DEBUG": "libs,files"}
        log = run(*enter, *layout.command, cwd=layout.directory, env=variables).stderr
        self.requests = [request for request in ld_debug.parse(log) if is_ours(request.name)]

    def real(self, path):
        return path and os.path.realpath(self.layout.directory / path)

    def comparable(self, trail):
        """The loader forgets missing directories, and a trace leaves out misses in subfolders."""
        steps = []
        for path, rule, owner in trail:
            folder = self.real(os.path.dirname(path) or ".")
            is_listed = folder in (str(self.layout.root / name) for name in FOLDERS)
            if is_listed or (path == trail[-1][0] and os.path.isfile(self.real(path))):
                steps.append(
                    (folder, *((rule, self.real(owner)) if self.layout.labels_hold else ()))
                )
        return list(dict.fromkeys(steps))

    def key(self, name, requester, trail):
        name = name if "/" not in name else os.path.basename(name)
        return name, self.real(requester), self.comparable(trail)

    def expected(self, request):
        return self.key(request.name, request.requester, request.trail)

    def recorded(self, load):
        trail = [(s["path"], s.get("rule"), s.get("tag_owner")) for s in load.get("trail", [])]
        is_by_path = "/" in load["name"]
        return self.key(load["name"], load.get("requested_by"), [] if is_by_path else trail)


def trace_layout(oracle, trace, flags):
    command = [CUDATRACE, "-q", "-o", trace, *flags, "--", *oracle.layout.command]
    result = run(*oracle.enter, *command, **oracle.options)
    assert (result.stdout, result.returncode) == (oracle.plain.stdout, oracle.plain.returncode)
    return [load for load in read_trace(trace).get("loads", []) if is_ours(load["name"])]


def check_searches(oracle, loads):
    expected = [oracle.expected(request) for request in oracle.requests]
    for load in loads:
        if not load.get("requested_by") and load.get("failed"):
            continue
        assert oracle.recorded(load) in expected, load
        if not load.get("failed"):
            last = load["trail"][-1] if "/" not in load["name"] else {"rule": "path"}
            rule = "ld_preload" if load.get("kind") == "preloaded" else last["rule"]
            assert load.get("found_by") == rule, load
            assert rule == "ld_preload" or load.get("tag_owner") == last.get("tag_owner"), load


def check_libraries(oracle, loads):
    printed = re.findall(r"^loaded (.*)", oracle.plain.stdout, re.MULTILINE)
    remaining = [load["path"] for load in loads if not {"failed", "unloaded"} & set(load)]
    assert remaining == [oracle.real(path) for path in printed if is_ours(path)]


def check_failures(oracle, loads):
    """The library that the loader's error names is the first that the model finds missing."""
    errors = re.findall(r"^failed (.*?): ", oracle.plain.stdout, re.MULTILINE)
    errors += re.findall(r"while loading shared libraries: (.*?): ", oracle.plain.stderr)
    messages = [
        load["diagnosis"].get("message", "none") for load in loads
        if "diagnosis" in load and load.get("kind") != "preloaded"
    ]  # fmt: skip
    names = [
        {re.search(r"lib.\.so|none", text)[0] for text in texts} for texts in (errors, messages)
    ]
    assert names[0] == names[1]


def check_layout(oracle, trace):
    found = []
    for flags in [], ["--no-audit"]:
        loads = trace_layout(oracle, trace, flags)
        check_searches(oracle, loads)
        check_failures(oracle, loads)
        if oracle.plain.returncode == 0:
            check_libraries(oracle, loads)
            found.append(
                [
                    (load["path"], load["requested_by"], load["found_by"], load.get("tag_owner"))
                    for load in loads
                    if not load.get("failed")
                ]
            )
    assert found[:1] == found[1:]


@pytest.mark.parametrize("seed", SEEDS)
def test_layout(stamps, tmp_path, seed):
    check_layout(Oracle(Layout(stamps, tmp_path / "layout", seed)), tmp_path / "trace")


@pytest.fixture(scope="module", params=["2.17", "2.28", "2.39"])
def other_system(request, tmp_path_factory):
    """Red Hat's layout, with a loader from before or after this machine's."""
    folder = tmp_path_factory.mktemp("glibc")
    (folder / "cases").mkdir()
    system = other_glibc(request.param, folder / "system")
    return system, Stamps(folder, system.flags), folder / "cases"


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[::5])
def test_layout_on_another_glibc(other_system, seed):
    system, stamps, cases = other_system
    layout = Layout(stamps, cases / str(seed), seed)
    # It would reach the programs that enter the other system too.
    layout.variables["LD_PRELOAD"] = None
    check_layout(Oracle(layout, system.enter), cases / "trace")
