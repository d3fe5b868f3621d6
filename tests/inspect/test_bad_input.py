"""Each mistake gets exit status 2 and a message that names its cause."""

import os

import pytest

from support.fatbins import cubin, entry, fatbin, gpu_library, inspected, saved, section_source
from support.harness import compile_c, cudatrace, run

GOOD = fatbin("sm_80")


def refusal(*arguments):
    result = cudatrace("inspect", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "the file is empty"),
        (b"import torch\n", "not a library"),
        (b"PK\3\4", "unzip it"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"!<thin>\n", "thin archive"),
        (b"!<arch>\nrubbish", "archive member at byte 8"),
        (b"\x7fELF\2", "truncated: 5 bytes of at least 64"),
        (b"\x7fELF" + bytes(100), "ELF header is corrupt"),
        (cubin("sm_90")[:-1], "truncated"),
        (GOOD[:10], "fatbin header at byte 0"),
        (GOOD[:-1], "fatbin at byte 0 is cut short or corrupt"),
        (fatbin(entry("sm_80", header_size=0, stored_size=0)), "cut short or corrupt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_file(tmp_path, contents, cause):
    message = refusal(saved(tmp_path / "input", contents))
    assert message.startswith(f"cudatrace: {tmp_path}/input: ") and cause in message


def test_what_is_no_file(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "loop").symlink_to("loop")
    assert "No such file" in refusal(tmp_path / "absent")
    assert "not a regular file" in refusal(tmp_path / "fifo")
    assert "symbolic links" in refusal(tmp_path / "loop")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--gpu", "H1OO"], "Nearest: H100"),
        (["--gpu", "B200@535"], "needs driver 570 or later"),
        (["--gpu", "sm_80", "--gpu", "sm_90"], "only once"),
        (["--gpu", "sm_90", "--driver", "120"], "CUDA version, such as 12.4"),
        (["--gpu", "sm_90", "--driver", "12.x"], "CUDA version, such as 12.4"),
        (["--driver", "12.4"], "needs --gpu"),
        (["--extract", ""], "needs a folder"),
    ],
)
def test_misuse(tmp_path, options, cause):
    assert cause in refusal(*options, saved(tmp_path / "good", GOOD))


def test_no_file():
    assert "name a file or a folder" in refusal()


def test_one_bad_file_does_not_hide_the_others(tmp_path):
    result = cudatrace("inspect", tmp_path / "absent", saved(tmp_path / "good", GOOD))
    assert result.returncode == 2
    assert "absent" in result.stderr and "sm_80" in result.stdout


def test_fatbins_after_a_corrupt_one_are_still_read(tmp_path):
    corrupt = fatbin("sm_86", entry("sm_89", stored_size=2**64 - 1))
    file = saved(tmp_path / "file", GOOD + corrupt + fatbin("sm_90"))
    assert inspected(file, status=2)["images"] == {"sm_80": 1, "sm_86": 1, "sm_90": 1}


def test_a_cut_library_gives_what_it_holds(tmp_path):
    second = fatbin("sm_90")
    contents = gpu_library(tmp_path / "lib.so", GOOD, second).read_bytes()
    cut = saved(tmp_path / "cut.so", contents[: contents.index(second) + 40])
    assert inspected(cut, status=2)["images"] == {"sm_80": 1}
    assert "truncated" in cudatrace("inspect", cut).stderr


def test_a_file_that_lacks_only_its_end_says_so(tmp_path):
    whole = compile_c(tmp_path / "whole.o", section_source(GOOD), "-c")
    run("ar", "rcs", tmp_path / "whole.a", whole, check=True)
    gpu_library(tmp_path / "whole.so", GOOD)
    for name, cause in (
        ("whole.o", "truncated"),
        ("whole.so", "truncated"),
        ("whole.a", "cut short"),
    ):
        cut = saved(tmp_path / "cut", (tmp_path / name).read_bytes()[:-20])
        result = cudatrace("inspect", cut)
        assert result.returncode == 2 and cause in result.stderr


def test_more_architectures_than_exist(tmp_path):
    file = saved(tmp_path / "file", fatbin(*(entry("sm_80", sm=sm) for sm in range(1000))))
    result = cudatrace("inspect", file)
    assert result.returncode == 2 and "more than 512 architectures" in result.stderr
