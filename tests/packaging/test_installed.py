"""The installed tree, the tarball and the wheel work outside any checkout."""

import os
import shutil
import sys
import tarfile

import pytest

from lab import environment
from lab.recipes import Conda, install, uv
from lab.store import built
from support.harness import BUILD, ROOT, compile_library, report, run


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*arguments):
    build = BUILD.relative_to(ROOT) if BUILD.is_relative_to(ROOT) else BUILD
    succeed("make", f"BUILD={build}", *arguments, cwd=ROOT)


def traced_by(way_in, folder, *command, env=None):
    trace = folder / "installed.trace"
    result = run(*way_in, "-q", "-o", trace, *command, cwd=folder, env=env)
    assert (result.returncode, result.stderr) == (0, "")
    return report(trace)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    staging = tmp_path_factory.mktemp("staging") / "with space"
    make("install", f"DESTDIR={staging}", "PREFIX=/opt/tools")
    return staging / "opt/tools"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    make("dist", f"DIST_DIR={folder}")
    return folder


@pytest.mark.parametrize(
    "place",
    ["plain", "a b", "a:b", "$LIB", "libcuda", "é", "/".join(["long" * 20] * 4)],
    ids=["plain", "space", "colon", "dollar", "libcuda", "accent", "long"],
)
def test_the_tree_works_wherever_it_is_moved(tree, tmp_path, place):
    moved = shutil.copytree(tree, tmp_path / place)
    (tmp_path / "link").symlink_to(moved / "bin/cudatrace")
    no_driver_in_sight = "! grep -q 'lib[c]uda' /proc/self/maps"
    seen = traced_by([tmp_path / "link"], tmp_path, "sh", "-c", no_driver_in_sight)
    assert seen["complete"]
    assert [row["found_by_observed"] for row in seen["libraries"] if row["soname"] == "libc.so.6"]


def test_it_needs_no_library_and_ignores_a_broken_search_path(tree, tmp_path):
    for name in "libzstd.so.1", "libelf.so.1", "libz.so.1", "libm.so.6", "libstdc++.so.6":
        compile_library(tmp_path / "broken" / name)
    broken = {"LD_LIBRARY_PATH": tmp_path / "broken"}
    assert traced_by([tree / "bin/cudatrace"], tmp_path, "true", env=broken)["complete"]
    for installed in tree / "bin/cudatrace", tree / "lib/cudatrace/cudatrace-preload.so":
        assert "NEEDED" not in succeed("readelf", "--dynamic", installed)


def test_the_notices_cover_what_is_linked(tree):
    notices = (tree / "share/doc/cudatrace/NOTICES").read_text()
    for word in (
        "GNU C Library",
        "elfutils",
        "zlib",
        "zstd",
        "lz4",
        "jansson",
        "Nettle",
        "libiberty",
    ):
        assert word.lower() in notices.lower().replace("========", "")
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices


def pip_install(folder, requirement):
    succeed(sys.executable, "-m", "venv", folder / "env")
    succeed(folder / "env/bin/python", "-m", "pip", "install", requirement)
    return [[folder / "env/bin/cudatrace"], [folder / "env/bin/python", "-m", "cudatrace"]]


def pip_target(folder, requirement):
    succeed(sys.executable, "-m", "pip", "install", "--target", folder, requirement)
    return [
        [folder / "bin/cudatrace"],
        ["env", f"PYTHONPATH={folder}", "python", "-m", "cudatrace"],
    ]


def pipx(folder):
    pip_install(folder, "pipx")
    places = [f"PIPX_{name}={folder}/{name}" for name in ("HOME", "BIN_DIR", "MAN_DIR")]
    return ["env", *places, folder / "env/bin/pipx"]


def pipx_install(folder, requirement):
    succeed(*pipx(folder), "install", requirement)
    return [[folder / "BIN_DIR/cudatrace"]]


def pipx_run(folder, requirement):
    return [[*pipx(folder), "run", "--quiet", "--spec", requirement, "cudatrace"]]


def uv_tool(folder):
    places = [f"UV_{name}_DIR={folder}/{name}" for name in ("CACHE", "TOOL", "TOOL_BIN")]
    return ["env", *places, f"UV_PYTHON={sys.executable}", uv(), "--quiet", "tool"]


def uv_tool_install(folder, requirement):
    succeed(*uv_tool(folder), "install", requirement)
    return [[folder / "TOOL_BIN/cudatrace"]]


def uvx(folder, requirement):
    return [[*uv_tool(folder), "run", "--from", requirement, "cudatrace"]]


def assert_traces_torch(way_in, folder):
    """As in a shell where the user's environment is active."""
    active = {"PATH": f"{environment('pip-cu124')}/bin:{os.environ['PATH']}"}
    seen = traced_by(way_in, folder, "python", "-B", "-c", "import torch", env=active)
    runtimes = [row for row in seen["libraries"] if row["component"] == "cudart"]
    assert {(row["version"], row["origin"]) for row in runtimes} == {("12.4.127", "pip")}


@pytest.mark.lab
@pytest.mark.parametrize(
    "installer", [pip_install, pip_target, pipx_install, pipx_run, uv_tool_install, uvx]
)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_each_installer_gives_a_cudatrace_that_traces_torch(dist, tmp_path, installer, source):
    requirement = next(dist.glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    for way_in in installer(tmp_path / "my tools", requirement):
        assert_traces_torch(way_in, tmp_path)


@pytest.mark.lab
def test_the_conda_package_traces_torch(tmp_path):
    builder = built("rattler-build", Conda("rattler-build")) / "bin/rattler-build"
    recipe = ["--experimental", "--recipe", ROOT / "packaging/conda", "--channel", "conda-forge"]
    install([builder, "build", *recipe, "--output-dir", tmp_path / "channel"])
    Conda(f"--channel {tmp_path}/channel cudatrace").build(tmp_path / "env")
    assert_traces_torch([tmp_path / "env/bin/cudatrace"], tmp_path)
    assert_traces_torch([tmp_path / "env/bin/python", "-m", "cudatrace"], tmp_path)


@pytest.mark.lab
def test_the_tarball_traces_torch(dist, tmp_path):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        archive.extractall(tmp_path / "my tools")
    assert_traces_torch(list(tmp_path.glob("my tools/*/bin/cudatrace")), tmp_path)
