"""In a locked project, a fix changes the manifest. tests/lab runs the real tools."""

import json
import os

import pytest

from support.environments import Environment, write
from support.standins import NEW_SYMBOL, install_extension, install_torch

DETECT = "import torchvision\ntorchvision.nms()\n"
WINDOWS_FILE = """\ufeff[dependency-groups]
ml = [ # "a"]
  {include-group = "b"},
  'torchvision',
]""".replace("\n", "\r\n")
MANIFESTS = {
    '[project]\ndependencies = ["torch", "TorchVision[x] >=0.21"]': [],
    WINDOWS_FILE: ["--group", "ml"],
    '[project.optional-dependencies]\n"gpu" = ["torchvision"]': ["--optional", "gpu"],
    '[tool.poetry.group.ml.dependencies]\ntorchvision = {version = "*"}': ["--group", "ml"],
    '[project]\nreadme = """\n[dependency-groups]\nml = ["torchvision"]\n"""': [],
    '[dependency-groups]\nml = ["unclosed': [],
}


@pytest.fixture
def fix_in(tmp_path, diagnose):
    """The fix for a wrong torchvision in `env`, with `tool` on the PATH."""

    def fix_in(env, tool, torch="2.5.1", cuda="12.4"):
        install_torch(env, torch, cuda)
        install_extension(env, version="0.21.0", symbols=[NEW_SYMBOL], cuda=cuda)
        folder = write(tmp_path / "tools" / tool, "#!/bin/sh\n", executable=True).parent
        return diagnose(env.python, DETECT, {"PATH": f"{folder}:{os.defpath}"})

    return fix_in


def locked(folder, tool, manifest="[project]\n"):
    write(folder / f"{tool}.lock")
    write(folder / "pyproject.toml", manifest)


@pytest.mark.parametrize("manifest", MANIFESTS, ids=range(len(MANIFESTS)))
def test_a_package_stays_in_its_group(tmp_path, fix_in, manifest):
    locked(tmp_path, "uv", manifest)
    [words] = fix_in(Environment(tmp_path / ".venv", "uv"), "uv").fix_words
    assert words[1:4] == ["add", "--project", str(tmp_path)]
    assert words[6:] == [*MANIFESTS[manifest], "torchvision==0.20.1"]


@pytest.mark.parametrize("tool", ["uv", "poetry"])
def test_a_lock_beside_another_environment_is_ignored(env, tmp_path, fix_in, tool):
    locked(tmp_path, tool)
    assert fix_in(env, tool).fix_words[0][1:4] == ["-m", "pip", "install"]


def poetry_env(tmp_path):
    locked(tmp_path, "poetry")
    env = Environment(tmp_path / "cache" / "p-py3")
    write(env.site / "pip-24.0.dist-info" / "INSTALLER", "Poetry 2.1.0")
    return env


def test_poetry_is_given_pytorchs_index_as_a_source(tmp_path, fix_in):
    source, add = fix_in(poetry_env(tmp_path), "poetry", "2.5.1+cu118", "11.8").fix_words
    assert source[3:5] == ["source", "add"] and source[-1].endswith("/whl/cu118")
    assert add[3:] == ["add", "--source", source[-2], "torchvision==0.20.1"]


def test_without_its_tool_the_manifest_is_named(tmp_path, fix_in):
    [finding, *_] = fix_in(poetry_env(tmp_path), "other").findings
    assert " -m pip install " in finding["fix"]
    assert f"{tmp_path}/pyproject.toml, or poetry will undo it" in finding["advice"]


def test_pixi_brings_a_second_environment_up_to_date(tmp_path, fix_in):
    manifest = write(tmp_path / "pixi.toml", '[feature.gpu.dependencies]\ntorchvision = "*"\n')
    env = Environment(tmp_path / ".pixi" / "envs" / "train", "conda")
    write(env.prefix / "conda-meta" / "pixi", json.dumps({"manifest_path": str(manifest)}))
    add, install = fix_in(env, "pixi").fix_words
    assert add[-4:] == ["--feature", "gpu", "torchvision=0.20.*=cuda*124*", "pytorch==2.5.1"]
    assert install[2:] == ["install", "--manifest-path", str(manifest), "-e", "train"]
