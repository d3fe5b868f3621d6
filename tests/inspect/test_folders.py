"""Wheel folders and whole environments."""

import os
from pathlib import Path

import pytest

from support.fatbins import fatbin, gpu_library, saved
from support.harness import CUDATRACE, compile_library, cudatrace, cudatrace_json, run

CODE = fatbin("sm_80")


def names_in(folder, *options):
    answer = cudatrace_json("inspect", *options, folder)
    assert answer["problems"] == []
    return [Path(file["path"]).name for file in answer["files"]]


def test_only_files_with_gpu_code_are_listed(tmp_path):
    gpu_library(tmp_path / "nvidia/cublas/lib/libcublas.so.12", CODE)
    compile_library(tmp_path / "nvidia/libplain.so")
    saved(tmp_path / "nvidia/__init__.py", b"")
    saved(tmp_path / "nvidia/header.h", b"// .version 8.0\n/* .target sm_80 */\nint x;\n")
    os.mkfifo(tmp_path / "fifo")
    assert names_in(tmp_path) == ["libcublas.so.12"]


def test_links_to_one_file_count_once(tmp_path):
    file = saved(tmp_path / "lib/code", CODE)
    os.link(file, tmp_path / "lib/hard")
    (tmp_path / "lib/soft").symlink_to("code")
    (tmp_path / "lib64").symlink_to("lib")
    assert names_in(tmp_path) == ["code"]


def test_links_are_followed_out_of_the_folder_but_not_up(tmp_path):
    saved(tmp_path / "store/linked", CODE)
    saved(tmp_path / "neighbour", CODE)
    env = tmp_path / "env"
    env.mkdir()
    links = {"lib": "../store", "up": "..", "here": ".", "loop": "loop", "dead": "nowhere"}
    for name, target in links.items():
        (env / name).symlink_to(target)
    assert names_in(env) == ["linked"]


def test_damaged_and_unreadable_files_are_named_and_the_rest_is_read(tmp_path):
    saved(tmp_path / "good", CODE)
    saved(tmp_path / "cut", CODE[:-1])
    saved(tmp_path / "secret", CODE).chmod(0)
    (tmp_path / "closed").mkdir(mode=0)
    # Root reads anything, except from a user namespace that does not map it.
    unprivileged = ["unshare", "--user"] if os.geteuid() == 0 else []
    if run(*unprivileged, "true").returncode != 0:
        pytest.skip("root cannot be kept from reading a file without a user namespace")
    result = run(*unprivileged, CUDATRACE, "inspect", tmp_path)
    assert result.returncode == 0
    assert result.stdout.startswith("cudatrace: good holds SASS for sm_80")
    for problem in ("cut: the fatbin", "secret: Permission denied", "closed: Permission denied"):
        assert problem in result.stdout


def test_packed_wheels_are_not_passed_over_in_silence(tmp_path):
    saved(tmp_path / "torch-2.5.1-cp311-cp311-linux_x86_64.whl", b"PK\3\4")
    assert "1 package (.whl" in cudatrace("inspect", tmp_path).stdout


def test_many_files_fit_a_screen_with_the_worst_first(tmp_path):
    for number in range(100):
        saved(tmp_path / f"lib{number}.so", fatbin("sm_90"))
    saved(tmp_path / "libworst.so", fatbin("sm_70"))
    lines = cudatrace("inspect", "--gpu", "sm_90", tmp_path).stdout.splitlines()
    assert len(lines) <= 40
    assert "libworst.so would have no code to run; 100 files would run SASS" in lines[0]
    assert next(line for line in lines[1:] if ".so" in line).split()[0] == "libworst.so"
    everything = cudatrace("inspect", "-v", tmp_path).stdout
    assert all(f"lib{number}.so" in everything for number in range(100))
