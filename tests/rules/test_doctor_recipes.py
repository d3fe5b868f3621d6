"""The recipes of docs/doctor.md, as the shell lines that Docker, GitHub and a user would run."""

import re

import pytest

from support.environments import ISOLATED, write
from support.harness import CUDATRACE, ROOT, run
from support.standins import install_torch

SECTION = (ROOT / "docs/doctor.md").read_text().split("## Recipes")[1].split("\n## ")[0]
RECIPES = dict(re.findall(r"```(\w+)\n(?:RUN |- run: )?(.*?)```", SECTION, re.S))


@pytest.mark.parametrize("kind", ["dockerfile", "yaml", "bash"])
@pytest.mark.parametrize(("cuda", "status"), [("12.8", 0), ("13.0", 1)])
def test_a_recipe_stops_what_would_not_run(env, tmp_path, kind, cuda, status):
    install_torch(env, "2.9.1", cuda)
    write(tmp_path / "tools/sbatch", '#!/bin/sh\necho "queued $*"\n').chmod(0o755)
    summary = tmp_path / "summary.md"
    variables = {
        "PATH": f"{env.python.parent}:{CUDATRACE.parent}:{tmp_path}/tools:/usr/bin:/bin",
        "GITHUB_STEP_SUMMARY": summary,
    }
    result = run("sh", "-c", RECIPES[kind], env=ISOLATED | variables, cwd=tmp_path)
    assert result.returncode == status, result.stderr
    answer = summary.read_text() if kind == "yaml" else result.stdout
    assert ("needs driver 580" in answer) == bool(status)
    assert ("queued --gres=gpu:h100:4" in answer) == (kind == "bash" and not status)
