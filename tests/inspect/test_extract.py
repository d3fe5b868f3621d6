"""--extract."""

import resource
import shutil

import pytest

from support.fatbins import cubin, entry, fatbin, ptx, saved
from support.harness import cudatrace, cudatrace_json


def contents_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_images_come_out_as_they_went_in(tmp_path, compression):
    names = ["sm_80", "compute_80", "lto_80", "sm_90a"]
    file = saved(tmp_path / "k", fatbin(*(entry(name, compression=compression) for name in names)))
    out = tmp_path / "new/folder"
    assert cudatrace_json("inspect", "--extract", out, file)["extracted"] == 3
    assert contents_of(out) == {
        "k.1.sm_80.cubin": cubin("sm_80"),
        "k.2.sm_90a.cubin": cubin("sm_90a"),
        "k.1.compute_80.ptx": ptx("compute_80"),
    }


def test_files_of_one_name_or_the_longest_name_are_kept_apart(tmp_path):
    for folder in ("a", "b"):
        saved(tmp_path / folder / "_C.so", fatbin("sm_80"))
        saved(tmp_path / folder / ("x" * 255), fatbin("sm_80"))
    cudatrace_json("inspect", "--extract", tmp_path / "out", tmp_path)
    written = contents_of(tmp_path / "out")
    assert len(written) == 4 and {"_C.so.1.sm_80.cubin", "_C.so~2.1.sm_80.cubin"} < set(written)


@pytest.mark.parametrize("is_link", [False, True])
def test_nothing_is_overwritten(tmp_path, is_link):
    obstacle = saved(tmp_path / "out/k.1.sm_80.cubin", b"mine")
    if is_link:
        obstacle.unlink()
        obstacle.symlink_to(tmp_path / "outside")
    result = cudatrace(
        "inspect", "--extract", tmp_path / "out", saved(tmp_path / "k", fatbin("sm_80"))
    )
    assert result.returncode == 2 and "already exists" in result.stderr
    assert not (tmp_path / "outside").exists()
    assert is_link or obstacle.read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"compression": "zstd", "uncompressed_size": 2**40}, "limit of 1 GiB"),
        ({"compression": "zstd", "uncompressed_size": 8}, "data is corrupt"),
        ({"compression": "zstd", "compressed_size": 10**6}, "sizes in its header"),
        ({"compression": "lz4", "uncompressed_size": 10**8}, "sizes in its header"),
        ({"compression": "lz4", "compressed_size": 20}, "data is corrupt"),
        ({"compressed_size": 20}, "unknown method"),
    ],
)
def test_a_bad_image_is_named_and_the_others_are_written(tmp_path, fields, cause):
    file = saved(tmp_path / "k", fatbin(entry("sm_80", **fields), "sm_90"))
    result = cudatrace("inspect", "--extract", tmp_path / "out", file)
    assert result.returncode == 2
    assert "k.1.sm_80.cubin" in result.stderr and cause in result.stderr
    assert list(contents_of(tmp_path / "out")) == ["k.2.sm_90.cubin"]


def test_a_folder_that_cannot_be_made(tmp_path):
    file = saved(tmp_path / "k", fatbin("sm_80"))
    for folder in (file, file / "below"):
        result = cudatrace("inspect", "--extract", folder, file)
        assert result.returncode == 2 and f"cannot extract into {folder}" in result.stderr


def test_more_than_the_disk_holds_is_refused_before_writing(tmp_path):
    gibibyte = entry("sm_80", compression="zstd", payload=b"", uncompressed_size=2**30)
    count = shutil.disk_usage(tmp_path).total // 2**30 + 1
    result = cudatrace(
        "inspect",
        "--extract",
        tmp_path / "out",
        saved(tmp_path / "k", fatbin("sm_90", gibibyte * count)),
    )
    assert result.returncode == 2 and "is free" in result.stderr
    assert contents_of(tmp_path / "out") == {}


def test_a_failed_write_leaves_no_part_of_an_image(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    file = saved(tmp_path / "k", fatbin("sm_80"))
    result = cudatrace("inspect", "--extract", tmp_path / "out", file, preexec_fn=limit_file_size)
    assert result.returncode == 2 and "File too large" in result.stderr
    assert contents_of(tmp_path / "out") == {}
