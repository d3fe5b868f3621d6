"""The default report of every lab trace survives `tail -20` on a terminal of 80 columns."""

import math

import pytest

from support.harness import ROOT, report

TRACES = sorted((ROOT / "tests/fixtures/lab").glob("*.trace"))
# The launcher prints a blank line first.
MOST_ROWS = 19


@pytest.mark.parametrize("recorded", TRACES, ids=lambda path: path.stem)
def test_the_cause_and_the_fix_fit(recorded, shown):
    alarms = [f for f in report(recorded)["findings"] if f["severity"] != "note"]
    commands = alarms[0]["fix_commands"] if alarms else []
    for columns in 80, None:
        text = shown("report", recorded, env={"COLUMNS": columns})
        lines = [line for line in text.splitlines() if not line.endswith(tuple(commands))]
        rows = sum(math.ceil(max(len(line), 1) / 80) for line in lines)
        assert rows + sum(command in text for command in commands) <= MOST_ROWS, text
        if alarms and alarms[0]["severity"] == "error":
            words = " ".join(text.split())
            assert " ".join(alarms[0]["title"].split()) in words
            assert words.endswith(" ".join(alarms[0]["fix"].split()))
