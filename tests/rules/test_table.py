import re

from support.harness import ROOT

RULES = ROOT / "analyzer/rules"


def test_each_row_is_raised_by_a_rule():
    rows = set(re.findall(r"^ROW\((\w+),", (RULES / "table.def").read_text(), re.MULTILINE))
    sources = "".join(path.read_text() for path in RULES.rglob("*.c"))
    assert rows and rows - set(re.findall(r"\bFINDING_(\w+)", sources)) == set()
