"""In a project locked by uv, poetry or pixi, the pasted fix still holds after a sync."""

import pytest

from lab.case import Case
from lab.recipes import Conda, Venv
from lab.store import built
from support.harness import report

pytestmark = pytest.mark.lab

PYPROJECT = """
[project]
name = "p"
version = "0"
requires-python = ">=3.10"
{listing}
[tool.poetry]
package-mode = false
"""
# An old numexpr is compiled for NumPy 1, and sets no upper bound.
OLD, NEW = "numexpr==2.8.7", "numpy==2.2.6"
LISTINGS = {
    "main": f'dependencies = ["{OLD}", "{NEW}"]',
    "group": f'dependencies = ["{OLD}"]\n[dependency-groups]\ndev = ["{NEW}"]',
    "indirect": f'dependencies = ["{OLD}"]',
}
SYNC = {"uv": "uv sync -p 3.11", "poetry": "poetry sync", "pixi": "pixi install"}
PROGRAM = """python -c 'import numexpr; print("done")'"""


def on_path(tool):
    if tool == "uv":
        return ""
    folder = built(tool, Conda("pixi") if tool == "pixi" else Venv("poetry"))
    return f"ln -s {folder}/bin/{tool} ~/.local/bin\nexport PIXI_TLS_ROOT_CERTS=system\n"


def project_case(tool, history, program, **more):
    return Case(
        f"{tool}-project",
        f"{tool} run {program}",
        history=f"{on_path(tool)}mkdir p; cd p\n{history}\n{SYNC[tool]}",
        bashrc="cd ~/p; export PIXI_TLS_ROOT_CERTS=system",
        **more,
    )


def check_fix_lasts(home, tool, trace, finding):
    assert home.record(trace).returncode != 0
    first = report(trace)["findings"][0]
    assert (first["id"], first["severity"]) == (finding, "error"), first
    assert first["fix_commands"], first
    # From another folder: the command must name its project.
    home.check("\n".join(["export TMPDIR=~; cd", *first["fix_commands"]]))
    after = home.run(before=[SYNC[tool]])
    assert after.stdout.split()[-1:] == ["done"], f"{first['fix']}\n{after.stderr}"
    return first["fix"]


@pytest.mark.parametrize("listing", LISTINGS)
@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_wheel_is_moved_in_the_manifest(set_up, tmp_path, tool, listing):
    manifest = PYPROJECT.format(listing=LISTINGS[listing])
    home = set_up(project_case(tool, f"cat > pyproject.toml <<'END'{manifest}END", PROGRAM))
    fix = check_fix_lasts(home, tool, tmp_path / "run.trace", "extension-numpy-mismatch")
    assert " add " in fix and ("--group dev" in fix) == (listing == "group")


@pytest.mark.parametrize("feature", ["", "--feature profile"])
def test_a_conda_package_is_moved_in_the_manifest(set_up, tmp_path, feature):
    """CUDA 12.9 dropped libnvToolsExt."""
    history = f"pixi init; pixi add python=3.11; pixi add {feature} cuda-nvtx=12.9"
    if feature:
        history += "; pixi workspace environment add default --feature profile --force"
    program = """python -c 'import ctypes; ctypes.CDLL("libnvToolsExt.so.1"); print("done")'"""
    home = set_up(project_case("pixi", history, program, host_lacks=["libnvToolsExt.so.1"]))
    fix = check_fix_lasts(home, "pixi", tmp_path / "run.trace", "library-missing")
    assert "cuda-nvtx<12.9" in fix and feature in fix


@pytest.mark.parametrize("tool", SYNC)
def test_a_damaged_package_is_restored(set_up, tmp_path, tool):
    history = "pixi init; pixi add python=3.11 numexpr"
    if tool != "pixi":
        manifest = PYPROJECT.format(listing='dependencies = ["numexpr==2.10.2"]')
        history = f"cat > pyproject.toml <<'END'{manifest}END"
    home = set_up(project_case(tool, history, PROGRAM))
    prefix = home.check(f"{tool} run python -c 'import sys; print(sys.prefix)'").strip()
    [binary] = (home.path / prefix).glob("lib/python3.??/site-packages/numexpr/*.so")
    binary.unlink()
    binary.touch()
    check_fix_lasts(home, tool, tmp_path / "run.trace", "library-damaged")
