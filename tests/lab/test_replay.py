"""Every lab case gives its findings from a recorded trace, with nothing downloaded."""

import re

import pytest

from lab.case import CASES
from lab.expectations import check_report
from lab.fixtures import FIXTURES, fixture_path
from support.harness import ROOT

# These need a GPU or a kernel module, and are tested on the fake driver.
NEED_A_GPU = {
    "compiler-unsuited",
    "driver-compat-misused",
    "driver-init-failed",
    "driver-kernel-mismatch",
    "jit-slow",
    "no-kernel-image",
    "ptx-too-new",
}
# Only `pid` can see this one.
NEED_A_LIVE_PROCESS = {"library-replaced"}
AWAITING_RULES = {case.name for case in CASES.values() if case.names and not case.finding}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_recorded_case(case):
    if case.name in AWAITING_RULES:
        pytest.skip("its trace is recorded once the trace holds the facts that it needs")
    assert fixture_path(case).exists(), f"record it: make lab-fixtures CASES={case.name}"
    check_report(case, fixture_path(case))


def test_every_recorded_trace_has_a_case():
    assert {path.stem for path in FIXTURES.glob("*.trace")} <= set(CASES)


def test_every_finding_that_needs_no_gpu_has_a_case():
    ids = set(re.findall(r'"([a-z]+-[a-z-]+)"', (ROOT / "analyzer/rules/table.def").read_text()))
    covered = {case.finding for case in CASES.values()}
    assert ids - covered == NEED_A_GPU | NEED_A_LIVE_PROCESS
