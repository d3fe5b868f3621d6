"""docs/findings.md keeps in step with the rules."""

import re

from support.harness import ROOT

RULES = ROOT / "analyzer" / "rules"
IDS = dict(re.findall(r'^ROW\((\w+), "([a-z-]+)"', (RULES / "table.def").read_text(), re.M))


def test_each_id_has_one_row_with_a_cause_and_a_fix():
    text = (ROOT / "docs" / "findings.md").read_text()
    rows = re.findall(r"^\| `([a-z-]+)` \| [^|]{20,} \| [^|]{10,} \|$", text, re.MULTILINE)
    assert IDS
    assert sorted(rows) == sorted(IDS.values())


def test_each_id_is_raised_by_a_rule():
    sources = "".join(path.read_text() for path in RULES.rglob("*.c"))
    assert set(re.findall(r"\bFINDING_([A-Z_]+)\b", sources)) >= set(IDS)
