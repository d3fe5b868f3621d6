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
    "gpu-code-invalid",
    "jit-slow",
    "no-kernel-image",
    "ptx-too-new",
}
# Only `pid` can see the first, and only `doctor` the second.
NOT_OF_A_RUN = {"library-replaced", "machine-other-cpu"}
# Recorded by the first release, and never again.
RELEASED_TRACES = sorted((ROOT / "tests/fixtures/format-1").glob("*.trace"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_recorded_case(case):
    assert fixture_path(case).exists(), f"record it: make lab-fixtures CASES={case.name}"
    check_report(case, fixture_path(case))


@pytest.mark.parametrize("trace", RELEASED_TRACES, ids=lambda trace: trace.stem)
def test_a_trace_of_the_first_release_keeps_its_diagnosis(trace):
    check_report(CASES[trace.stem], trace)


def test_every_recorded_trace_has_a_case():
    assert {path.stem for path in FIXTURES.glob("*.trace")} <= set(CASES)


def test_every_finding_that_needs_no_gpu_has_a_case():
    ids = set(re.findall(r'"([a-z]+-[a-z-]+)"', (ROOT / "analyzer/rules/table.def").read_text()))
    covered = {case.finding for case in CASES.values()}
    assert ids - covered == NEED_A_GPU | NOT_OF_A_RUN
