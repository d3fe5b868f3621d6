"""What inspect finds in each kind of file, and how it prints it."""

import pytest

from support.fatbins import cubin, entry, fatbin, gpu_library, inspected, ptx, saved, section_source
from support.harness import compile_c, compile_library, cudatrace, cudatrace_json, run

CODE = fatbin("sm_80", "sm_90a", "compute_120f") + fatbin("sm_80", "lto_80")
IMAGES = {"sm_80": 2, "sm_90a": 1, "compute_120f": 1, "lto_80": 1}


def test_library_under_its_real_path(tmp_path):
    library = gpu_library(tmp_path / "libkernels.so.1", CODE)
    (tmp_path / "link").symlink_to(library)
    file = inspected("link", cwd=tmp_path)
    assert (file["path"], file["images"], file["fatbins"]) == (str(library), IMAGES, 2)
    assert file["verdict"] is None


@pytest.mark.parametrize(
    "flags", [["-c"], ["-no-pie"], ["-s"]], ids=["object", "program", "stripped"]
)
def test_host_code(tmp_path, flags):
    source = section_source(CODE) + "int main(void) { return 0; }"
    assert inspected(compile_c(tmp_path / "file", source, *flags))["images"] == IMAGES


def test_static_archive_with_members_of_odd_size_and_long_name(tmp_path):
    members = [
        saved(tmp_path / "odd", b"odd"),
        compile_c(tmp_path / "a_name_too_long_for_the_header.o", section_source(CODE), "-c"),
        compile_c(tmp_path / "host.o", "int host;", "-c"),
        compile_c(tmp_path / "rdc.o", section_source(fatbin("sm_75"), "__nv_relfatbin"), "-c"),
    ]
    run("ar", "rcs", tmp_path / "lib.a", *members, check=True)
    assert inspected(tmp_path / "lib.a")["images"] == {**IMAGES, "sm_75": 1}


def test_library_without_section_headers(tmp_path):
    contents = bytearray(gpu_library(tmp_path / "lib.so", CODE).read_bytes())
    contents[0x28:0x30], contents[0x3C:0x40] = bytes(8), bytes(4)
    assert inspected(saved(tmp_path / "lib.so", contents))["images"] == IMAGES


def test_padding_and_entries_of_unknown_kinds_are_skipped(tmp_path):
    contents = fatbin(entry("sm_100", kind=16), "sm_75") + bytes(24) + fatbin() + fatbin("sm_86")
    file = inspected(saved(tmp_path / "file", contents))
    assert (file["images"], file["fatbins"]) == ({"sm_75": 1, "sm_86": 1}, 2)


@pytest.mark.parametrize("cuda", [(12, 9), (13, 0)])
@pytest.mark.parametrize("name", ["sm_75", "sm_90", "sm_90a", "sm_100", "sm_120a"])
def test_bare_cubin(tmp_path, name, cuda):
    assert inspected(saved(tmp_path / "file", cubin(name, cuda)))["images"] == {name: 1}


def test_ptx_as_a_windows_editor_saves_it(tmp_path):
    contents = b"\xef\xbb\xbf" + ptx("compute_90a").replace(b"\n", b"\r\n")
    assert inspected(saved(tmp_path / "file", contents))["images"] == {"compute_90a": 1}


def test_library_without_gpu_code(tmp_path):
    library = compile_library(tmp_path / "libplain.so")
    assert inspected(library)["images"] == {}
    assert inspected(library, "--gpu", "sm_90")["verdict"] == "none"
    assert cudatrace("inspect", library).stdout.startswith(
        "cudatrace: no GPU code found in libplain"
    )


def test_text_answers_first_then_counts(tmp_path):
    lines = cudatrace("inspect", saved(tmp_path / "k.fatbin", CODE)).stdout.splitlines()
    assert lines[0] == (
        "cudatrace: k.fatbin holds SASS for sm_80 and sm_90a; "
        "PTX for compute_120f; LTO IR for lto_80."
    )
    assert [line.split()[:2] for line in lines[-4:]] == [[n, str(c)] for n, c in IMAGES.items()]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_file_name_stays_text(tmp_path, format):
    file = saved(tmp_path / "<img src=x>\x1b[31m\udcff", CODE)
    result = cudatrace("inspect", "--format", format, file)
    assert "sm_90a" in result.stdout.replace("\\_", "_")
    assert "\x1b" not in result.stdout and "\udcff" not in result.stdout
    assert format != "html" or "<img" not in result.stdout


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_redact_hides_the_home_folder(tmp_path, format):
    home = tmp_path / "adalovelace"
    arguments = ["inspect", "--format", format, saved(home / "code", CODE), home / "absent"]
    assert "adalovelace" in cudatrace(*arguments, env={"HOME": home}).stdout
    result = cudatrace(*arguments, "--redact", env={"HOME": home})
    assert "absent" in result.stderr and "adalovelace" not in result.stdout + result.stderr


def test_several_files_keep_their_order(tmp_path):
    files = [saved(tmp_path / name, CODE) for name in ("b", "a")]
    listed = cudatrace_json("inspect", *files, files[0])["files"]
    assert [file["path"] for file in listed] == list(map(str, files))
