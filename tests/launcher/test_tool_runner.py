"""Under uvx, `python` is the user's own."""

import os
import shutil

import pytest

from support.harness import CUDATRACE, PRELOAD, run


def path_seen(prefix, *others, marker=None):
    """Installs cudatrace as uv does, and runs it with its folder first on PATH."""
    for source, folder in (CUDATRACE, "bin"), (PRELOAD, "lib/cudatrace"):
        (prefix / folder).mkdir(parents=True)
        shutil.copy(source, prefix / folder)
    for name in "cudatrace", *others:
        (prefix / f"lib/python3.11/site-packages/{name}-1.0.dist-info").mkdir(parents=True)
    if marker:
        (prefix / marker).touch()
    path = f"{prefix}/bin:{os.defpath}"
    return run("cudatrace", "-q", "printenv", "PATH", env={"PATH": path}).stdout.strip()


@pytest.mark.parametrize(
    ("place", "marker"), [("uv/archive-v0/Xy1", None), ("tools/cudatrace", "uv-receipt.toml")]
)
def test_the_tools_folder_is_taken_off_path(tmp_path, place, marker):
    assert path_seen(tmp_path / place, marker=marker) == os.defpath


@pytest.mark.parametrize(("place", "others"), [("venv", []), ("uv/archive-v0/Xy1", ["torch"])])
def test_an_environment_that_the_user_chose_stays_on_path(tmp_path, place, others):
    assert path_seen(tmp_path / place, *others) == f"{tmp_path / place}/bin:{os.defpath}"
