"""Owners from dist-info and egg-info."""

import csv
import json
import os
import shutil
import time

import pytest

from support.environments import Environment, record_wheel, write

RUNTIME = ("pip", "nvidia-cuda-runtime", "13.0.96")


@pytest.fixture
def env(tmp_path):
    return Environment(tmp_path / "env")


@pytest.fixture
def cudart(env, library):
    path = library(env.site / "nvidia/cu13/lib/libcudart.so.13")
    env.record(*RUNTIME[1:], [path])
    return path


def record_file(env):
    return env.site / "nvidia_cuda_runtime-13.0.96.dist-info/RECORD"


def test_wheels_that_share_a_folder_each_own_their_files(env, cudart, library, load):
    cublas = library(cudart.with_name("libcublas.so.13"))
    stray = library(cudart.with_name("libcufft.so.12"))
    record_wheel(env.site, "nvidia-cublas", "13.1.0.3", [cublas], installer="uv")
    facts = load(cudart, cublas, stray)
    assert facts.owner_label(cudart) == RUNTIME
    assert facts.owner_label(cublas) == ("uv", "nvidia-cublas", "13.1.0.3")
    assert [facts.file(p)["origin"] for p in (cudart, cublas, stray)] == ["pip", "pip", "other"]
    assert facts.owner(stray) is None
    assert facts.file(stray)["environment"] == str(env.prefix)
    assert facts.claims(cudart) == {}


def quote_all(text):
    return "".join(",".join(f'"{f}"' for f in row) + "\n" for row in csv.reader(text.splitlines()))


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="cr"),
        pytest.param(lambda text: "\ufeff" + text, id="bom"),
        pytest.param(lambda text: "\ufeff" + quote_all(text), id="bom-and-quotes"),
        pytest.param(lambda text: "\n\n" + text.replace("\n", "\n\n"), id="empty-rows"),
        pytest.param(lambda text: text.split("\n")[0], id="no-last-newline"),
        pytest.param(lambda text: "./" + text, id="dot"),
        pytest.param(lambda text: text.replace(",", ", "), id="spaces"),
    ],
)
def test_a_resaved_record_gives_the_same_owner_and_size(env, cudart, library, load, resave):
    record_file(env).write_bytes(resave(record_file(env).read_text()).encode())
    size = cudart.stat().st_size
    library(cudart, padding=1)
    facts = load(cudart)
    assert facts.owner_label(cudart) == RUNTIME
    assert [(c["state"], c["size"]) for c in facts.file(cudart)["claims"]] == [("differs", size)]


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda path: path.unlink(), "cannot be read: No such file"),
        (lambda path: path.write_text(""), "is empty"),
        (lambda path: path.write_text(path.read_text(), "utf-16"), "is not UTF-8"),
        (lambda path: path.write_text(path.read_text().replace(",", ";")), "is not separated by"),
    ],
)
def test_a_useless_record_is_named_as_the_cause(env, cudart, load, spoil, cause):
    spoil(record_file(env))
    file = load(cudart).file(cudart)
    assert "package" not in file
    assert file["owner_problem"].startswith(f"{record_file(env)} {cause}")


def test_metadata_may_have_a_bom_and_crlf(env, cudart, load):
    headers = ["Name: Nvidia.Thing", "Version: 2", "Requires-Dist: torch (==2.5.1)"]
    lines = [*headers, "Requires-Dist: scipy ; extra == 'all'", "", "Version: in the text"]
    record_file(env).with_name("METADATA").write_bytes(("\ufeff" + "\r\n".join(lines)).encode())
    owner = load(cudart).owner(cudart)
    assert (owner["name"], owner["version"]) == ("Nvidia.Thing", "2")
    assert owner["requirements"] == ["torch (==2.5.1)"]


def test_lost_metadata_leaves_the_name_and_version_of_the_folder(env, cudart, load):
    record_file(env).with_name("METADATA").unlink()
    facts = load(cudart)
    assert facts.owner_label(cudart) == RUNTIME
    assert "no metadata" in facts.owner(cudart)["problem"]


def test_awkward_characters_in_paths(tmp_path, library, load):
    env = Environment(tmp_path / "my énv 环境")
    paths = [library(env.site / name, "libodd.so") for name in ('a "b", c/libé,x.so', "ö/liba.so")]
    with open(env.record("odd", "1", []) / "RECORD", "w", newline="") as file:
        csv.writer(file).writerows([p.relative_to(env.site), "", p.stat().st_size] for p in paths)
    facts = load(*paths)
    assert [facts.owner_label(path) for path in paths] == [("pip", "odd", "1")] * 2


def test_a_file_of_the_same_name_in_another_folder_is_not_claimed(env, cudart, library, load):
    other = library(env.site / "vendor/nvidia/cu13/lib/libcudart.so.13")
    assert load(other).owner(other) is None


def test_moved_linked_and_hard_linked_environments(env, cudart, tmp_path, load):
    relative = cudart.relative_to(env.prefix)
    shutil.copytree(env.prefix, tmp_path / "clone", symlinks=True, copy_function=os.link)
    env.prefix.rename(tmp_path / "moved")
    (tmp_path / "link").symlink_to("moved")
    for name, real in [("moved", "moved"), ("link", "moved"), ("clone", "clone")]:
        path = tmp_path / name / relative
        facts = load(path)
        assert facts.owner_label(path) == RUNTIME
        assert facts.owner(path)["environment"] == str(tmp_path / real)


def test_a_folder_moved_to_another_disk_keeps_its_owner(env, cudart, tmp_path, load):
    (env.site / "nvidia").rename(tmp_path / "scratch")
    (env.site / "nvidia").symlink_to(tmp_path / "scratch")
    assert load(cudart).owner_label(cudart) == RUNTIME


def test_a_link_made_by_hand_does_not_lend_its_owner(cudart, library, tmp_path, load):
    elsewhere = library(tmp_path / "elsewhere/libcudart.so.13", padding=64)
    cudart.unlink()
    cudart.symlink_to(elsewhere)
    assert load(cudart).owner(elsewhere) is None


def test_data_files_and_target_folders(env, library, tmp_path, load):
    mkl = library(env.prefix / "lib/libmkl_rt.so.2")
    env.record("mkl", "2024.2", [mkl])
    target = library(tmp_path / "vendored/nvidia/nccl/lib/libnccl.so.2")
    record_wheel(tmp_path / "vendored", "nvidia-nccl-cu12", "2.21.5", [target])
    facts = load(mkl, target)
    assert facts.owner_label(mkl) == ("pip", "mkl", "2024.2")
    assert facts.owner_label(target) == ("pip", "nvidia-nccl-cu12", "2.21.5")


@pytest.mark.parametrize("padding", [0, 100], ids=["same-size", "other-size"])
def test_of_two_wheels_the_one_whose_bytes_are_there_owns_the_file(env, library, load, padding):
    nccl = library(env.site / "nvidia/nccl/lib/libnccl.so.2")
    overwritten = env.record("nvidia-nccl-cu13", "2.28.9", [nccl])
    env.record("nvidia-nccl-cu12", "2.21.5", [library(nccl, padding=padding)])
    os.utime(overwritten, (time.time() + 10,) * 2)
    facts = load(nccl)
    assert facts.claims(nccl) == {"nvidia-nccl-cu13": "differs", "nvidia-nccl-cu12": "matches"}
    assert facts.version(nccl) == ("2.21.5", "package")


@pytest.mark.parametrize("changed", [True, False])
def test_a_small_library_that_is_newer_than_its_record_is_hashed(
    env, cudart, library, load, changed
):
    if changed:
        library(cudart)
    os.utime(record_file(env).parent, (time.time() - 3600,) * 2)
    facts = load(cudart)
    assert facts.claims(cudart) == ({"nvidia-cuda-runtime": "differs"} if changed else {})
    assert facts.version(cudart)[0] == (None if changed else "13.0.96")


def test_what_pip_left_half_removed_claims_nothing(env, cudart, load):
    shutil.copytree(record_file(env).parent, env.site / "~vidia_cuda_runtime-12.0.dist-info")
    assert load(cudart).claims(cudart) == {}


def test_an_editable_install_owns_its_checkout(tmp_path, library, gather):
    checkout = tmp_path / "my ops"
    env = Environment(checkout / ".venv")
    built, stray = library(checkout / "src/ops/_C.so"), library(env.prefix / "lib/libstray.so")
    link = {"url": checkout.as_uri(), "dir_info": {"editable": True}}
    write(env.record("ops", "0.1", []) / "direct_url.json", json.dumps(link))
    code = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
    facts = gather(env.python, "-c", code, built, stray)
    assert facts.owner_label(built) == ("pip", "ops", "0.1")
    assert facts.owner(built)["editable"]
    assert facts.owner(stray) is None


def test_credentials_in_a_source_url_stay_out_of_the_trace(env, cudart, load):
    link = {"url": "https://me:secret@example.org/a.whl?token=secret", "archive_info": {}}
    write(record_file(env).with_name("direct_url.json"), json.dumps(link))
    assert load(cudart).owner(cudart)["source_url"] == "https://example.org/a.whl"


@pytest.mark.parametrize(
    "info, folder, listing",
    [
        ("{site}/ops-0.1-py3.egg-info", "{site}", ("installed-files.txt", "../ops/_C.so\n")),
        ("{site}/ops-0.1-py3.egg/EGG-INFO", "{site}/ops-0.1-py3.egg", ("top_level.txt", "ops\n")),
        ("{tmp}/sources/ops.egg-info", "{tmp}/sources", ("top_level.txt", "ops\n")),
    ],
    ids=["install", "egg", "develop"],
)
def test_setuptools_installs(env, tmp_path, library, load, info, folder, listing):
    info, folder = (tmp_path / text.format(site=env.site, tmp=tmp_path) for text in (info, folder))
    write(info / "PKG-INFO", "Name: ops\nVersion: 0.1\n")
    write(info / "requires.txt", "torch==2.5.1\n\n[test]\npytest\n")
    write(info / listing[0], listing[1])
    built, other = library(folder / "ops/_C.so"), library(folder / "other/_D.so")
    facts = load(built, other)
    assert facts.owner_label(built) == ("pip", "ops", "0.1")
    assert facts.owner(built)["requirements"] == ["torch==2.5.1"]
    assert facts.owner(built).get("editable", False) == (folder.name == "sources")
    assert facts.owner(other) is None
