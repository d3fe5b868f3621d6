"""Each case really happens, tracing changes nothing, the cause comes first, and its fix works."""

import re

import pytest

from lab.expectations import case_parameters, check_report
from lab.oracles import installed_packages
from lab.store import lab_root
from support.footprint import Footprints
from support.harness import METER, report

pytestmark = pytest.mark.lab

# What differs between any two runs: clock readings, process ids in logs, download speeds,
# addresses and temporary names.
VOLATILE = re.compile(
    r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d([.,]\d+)?|^[IWE]\d{4} [\d:.]+ +\d+|WARN:0@[\d.]+"
    r"|[\d.]+ [kMG]B/s|0x[0-9a-f]{8,}|/tmp/[^/\s]+",
    re.MULTILINE,
)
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

    packages = installed_packages(home.path)
    # What a fix downloads into a temporary folder then goes with the home folder.
    fixed = home.record(trace, before=["export TMPDIR=~", "{", script, "} &> ~/fix.log"])
    output = fixed.stdout + fixed.stderr
    story = f"{script}\n{(home.path / 'fix.log').read_text()[-2000:]}\n{output[-3000:]}"
    assert re.search(home.case.cured, output), story
    assert fixed.returncode == home.case.cured_status, story
    assert packages - installed_packages(home.path) <= set(home.case.removes), story
    left = [other["id"] for other in report(trace)["findings"] if other["severity"] != "note"]
    allowed = {"driver-missing", "no-device", *home.case.other_faults} - {finding["id"]}
    assert set(left) <= allowed, f"{left}\n{story}"


@pytest.mark.parametrize("case", case_parameters())
def test_case(case, set_up, tmp_path, request):
    home = set_up(case)
    with Footprints(METER) as memory:
        untraced = home.run(memory.untraced)
        output = untraced.stdout + untraced.stderr
        assert re.search(case.symptom, output), output
        assert untraced.returncode == case.status, output

        traced = home.record(tmp_path / "run.trace", meter=memory.traced)
        assert outcome(traced) == outcome(untraced)

    finding = check_report(case, tmp_path / "run.trace")
    if case.fix_fails:
        request.applymarker(pytest.mark.xfail(reason=case.fix_fails, strict=True))
    if finding and finding["fix_commands"]:
        check_fix(home, finding, tmp_path / "fixed.trace")
