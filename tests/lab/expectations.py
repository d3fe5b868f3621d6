"""What a report on a case must say, whether its trace is fresh or was recorded earlier."""

import json
import re

import pytest

from support.harness import cudatrace, report

from .case import CASES

SCREEN_LINES = 20


def case_parameters(names=CASES):
    return [
        pytest.param(CASES[name], id=name, marks=[pytest.mark.quick] if CASES[name].quick else [])
        for name in names
    ]


def report_text(trace, *flags):
    result = cudatrace("report", *flags, trace)
    assert result.returncode == 0, result.stderr
    return result.stdout


def mentions(finding, pattern):
    return re.search(pattern, json.dumps(finding, ensure_ascii=False))


def check_report(case, trace):
    """Checks the report on `trace`, and returns its first finding if the case expects one."""
    text = report_text(trace)
    document = report(trace)
    findings = document["findings"]
    alarms = [finding for finding in findings if finding["severity"] != "note"]
    assert len(text.splitlines()) <= SCREEN_LINES, text
    for pattern in case.says:
        assert re.search(pattern, " ".join(text.split())), text
    for pattern in case.forbid:
        assert not any(mentions(alarm, pattern) for alarm in alarms), f"{pattern}\n{text}"

    if case.finding is None or case.severity == "note":
        assert not alarms, text
        assert all(load["harmless"] for load in document["failed_loads"]), text
    else:
        assert alarms, text
        others = {alarm["id"] for alarm in alarms[1:]}
        assert others <= set(case.other_faults), f"one cause must give one finding:\n{text}"
    if case.finding is None:
        return None

    # Notes have no order among themselves.
    candidates = alarms or [note for note in findings if note["id"] == case.finding]
    assert candidates, text
    first = candidates[0]
    assert (first["id"], first["severity"]) == (case.finding, case.severity), text
    for culprit in case.names:
        assert mentions(first, culprit), f"{culprit}\n{text}"
    assert first["fix"] or case.severity == "note", text
    assert first["fix_commands"] or not case.has_commands, text
    return first
