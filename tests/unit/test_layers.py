"""A folder includes only from itself and from those before it in docs/architecture.md."""

import re

import pytest

from support.harness import ROOT

LAYERS = [
    *("base", "os", "knowledge", "trace", "formats", "graph", "words"),
    *("fold", "facts", "store", "launch"),
    *("blame", "fix", "rules", "output", "views", "cli"),
]
# A mailed trace must give the same report, so these may not reach the disk.
READ_ONLY_THE_TRACE = {"graph", "words", "blame", "fix", "rules"}
READ_THE_MACHINE = {"os", "fold", "facts", "store", "launch"}


def includes(folder):
    for source in sorted(folder.rglob("*.[ch]")):
        for name in re.findall(r'^#include "(\w+/[^"]+)"', source.read_text(), re.MULTILINE):
            yield f"{source.relative_to(ROOT)} includes {name}", name


def test_every_folder_has_its_place():
    assert {path.name for path in (ROOT / "analyzer").iterdir() if path.is_dir()} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_includes_only_from_those_before_it(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) | {"preload"}
    if layer in READ_ONLY_THE_TRACE:
        allowed -= READ_THE_MACHINE
    found = includes(ROOT / "analyzer" / layer)
    assert [line for line, name in found if name.split("/")[0] not in allowed] == []


def test_the_two_halves_share_only_the_headers_at_the_top_of_preload():
    shared = {name for _, name in includes(ROOT / "analyzer") if name.startswith("preload/")}
    assert [name for name in shared if name.count("/") > 1] == []
    assert [line for line, name in includes(ROOT / "preload") if name.split("/")[0] in LAYERS] == []
