"""Each case really happens, tracing changes nothing, the cause comes first, and its fix works."""

import re

import pytest

from lab.expectations import case_parameters, check_report
from lab.store import lab_root
from support.harness import report

pytestmark = pytest.mark.lab

# Clock readings in a framework's log.
VOLATILE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.,]\d+")
SYSTEM_INSTALLER = re.compile(r"\b(sudo|apt-get|dpkg|yum|rpm|ldconfig)\b")


def outcome(result):
    return result.returncode, VOLATILE.sub("", result.stdout), VOLATILE.sub("", result.stderr)


def check_fix(home, finding, trace):
    commands = finding["fix_commands"]
    script = "\n".join(commands)
    assert not SYSTEM_INSTALLER.search(script), f"the fault is in the home folder:\n{script}"
    assert str(lab_root() / "envs") not in script, f"it would change a shared folder:\n{script}"
    if "index-url" in script:
        pytest.skip(f"the finding is right, but the lab installs from PyPI only:\n{script}")

    # What a fix downloads into a temporary folder then goes with the home folder.
    fixed = home.record(trace, before=["export TMPDIR=~", *commands])
    output = fixed.stdout + fixed.stderr
    story = f"{script}\n{output[-3000:]}"
    assert home.case.cured in (fixed.stdout.split() if home.case.cured == "done" else output), story
    left = [other["id"] for other in report(trace)["findings"] if other["severity"] != "note"]
    assert set(left) <= {"driver-missing", "no-device"} - {finding["id"]}, story


@pytest.mark.parametrize("case", case_parameters())
def test_case(case, set_up, tmp_path):
    home = set_up(case)
    untraced = home.run()
    output = untraced.stdout + untraced.stderr
    assert case.symptom in output
    assert untraced.returncode == case.status, output

    assert outcome(home.record(tmp_path / "run.trace")) == outcome(untraced)

    finding = check_report(case, tmp_path / "run.trace")
    if finding and finding["fix_commands"]:
        check_fix(home, finding, tmp_path / "fixed.trace")
