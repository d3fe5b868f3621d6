"""How each installer spells a swap and a repair, in recorded runs."""

import pytest

from support.harness import ROOT, read_trace, report, write_trace

SWAP, REPAIR = "cupy-for-the-previous-cuda", "pip-extension-deleted"
OLD, NEW = "cupy-cuda11x", "'cupy-cuda12x>=12.3.0'"


@pytest.fixture
def finding_of(tmp_path):
    """The first finding of a lab case, with its environment, packages or run changed."""

    def finding_of(case, **changes):
        records = read_trace(ROOT / f"tests/fixtures/lab/{case}.trace")
        for record in records["environments"]:
            record.update(python="python", uv="uv")
        for kind, fields in changes.items():
            for record in records[kind]:
                record.update(fields)
                for name in [name for name in fields if fields[name] is None]:
                    del record[name]
        return report(write_trace(tmp_path / "changed.trace", records))["findings"][0]

    return finding_of


def project(tool, *dependencies):
    fields = dict(tool=tool, program=tool, manifest="/p/m.toml", dependencies=list(dependencies))
    return {"project": fields}


@pytest.mark.parametrize(
    ("tool", "trial", "removal", "install"),
    [
        (
            "uv",
            "uv add --project /p --no-sync",
            "uv remove --project /p --no-sync --group",
            "uv add --project /p",
        ),
        (
            "poetry",
            "poetry -C /p add --lock",
            "poetry -C /p remove --lock --group",
            "poetry -C /p add",
        ),
        (
            "pixi",
            "pixi add --no-install --manifest-path /p/m.toml --pypi",
            "pixi remove --manifest-path /p/m.toml --pypi --feature",
            "pixi add --manifest-path /p/m.toml --pypi",
        ),
    ],
)
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_project_tries_then_removes_then_adds(
    finding_of, tool, trial, removal, install, is_listed
):
    listed = [{"name": OLD, "group": "gpu"}] * is_listed
    expected = [f"{trial} {NEW}"] + [f"{removal} gpu {OLD}"] * is_listed
    # Only pixi's own removal also takes the package out of the environment.
    expected += [f"uv pip uninstall --python python {OLD}"] * (tool != "pixi" or not is_listed)
    expected += [f"{install} {NEW}"]
    expected += ["pixi install --manifest-path /p/m.toml -e env"] * (tool == "pixi")
    assert finding_of(SWAP, environments=project(tool, *listed))["fix"].split(" && ") == expected


def test_poetry_gives_no_half_of_a_swap_in_an_extra(finding_of):
    in_extra = project("poetry", {"name": OLD, "group": "gpu", "is_extra": True})
    finding = finding_of(SWAP, environments=in_extra)
    assert finding["fix_commands"] == [] and "edit /p/m.toml" in finding["advice"]


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_repair_leaves_the_manifest_alone(finding_of, tool):
    assert finding_of(REPAIR, environments=project(tool))["fix"] == finding_of(REPAIR)["fix"]


def test_pixi_repairs_from_a_fresh_cache(finding_of):
    cache, command = finding_of(REPAIR, environments=project("pixi"))["fix"].split(" pixi ")
    assert cache == 'PIXI_CACHE_DIR="$(mktemp -d)"'
    assert command == "reinstall --manifest-path /p/m.toml -e train torchvision"


@pytest.mark.parametrize(
    ("installer", "command"),
    [("dpkg", "apt-get install -y --reinstall"), ("rpm", "yum reinstall -y")],
)
def test_only_root_is_given_the_systems_command(finding_of, installer, command):
    packages, line = {"installer": installer}, f"{command} torchvision"
    assert finding_of(REPAIR, packages=packages, run={"user": "root"})["fix_commands"] == [line]
    finding = finding_of(REPAIR, packages=packages)
    assert finding["fix_commands"] == [] and f"administrator: {line}" in finding["advice"]


def test_pip_is_put_in_once_where_there_is_no_installer(finding_of):
    first, *rest = finding_of(SWAP, environments={"has_pip": False, "uv": None})["fix"].split("&&")
    assert first.split() == ["python", "-m", "ensurepip"]
    assert [part.split()[2] for part in rest] == ["pip"] * 3


def test_nothing_is_uninstalled_from_a_bare_folder(finding_of):
    elsewhere = {"site_packages": []}
    assert " --upgrade --target " in finding_of(REPAIR, environments=elsewhere)["fix"]
    assert finding_of(SWAP, environments=elsewhere)["fix_commands"] == []
