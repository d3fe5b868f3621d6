"""Owners from conda-meta, alone and mixed with pip."""

import json
import os
import shutil

import pytest

from support.environments import Environment, record_conda, record_wheel, write

CUDART = ("conda", "cuda-cudart_linux-64", "12.4.127")


@pytest.fixture
def env(tmp_path):
    return Environment(tmp_path / "envs/träin 2", "conda")


@pytest.fixture
def cudart(env, library):
    """Laid out as conda-forge does: the file in one package, and links to it in another."""
    real = library(env.prefix / "targets/x86_64-linux/lib/libcudart.so.12.4.127", "libcudart.so.12")
    link = env.prefix / "lib/libcudart.so.12"
    link.symlink_to(f"../{real.relative_to(env.prefix)}")
    record_conda(env.prefix, *CUDART[1:], "h85509e4_2", [real], ["cuda-version >=12.4,<12.5.0a0"])
    record_conda(env.prefix, "cuda-cudart", "12.4.127", "he02047a_2", [link])
    return link


def record_path(env):
    return env.prefix / "conda-meta/cuda-cudart_linux-64-12.4.127-h85509e4_2.json"


def edit_record(path, change=lambda record: None, **style):
    record = json.loads(path.read_text())
    change(record)
    path.write_text(json.dumps(record, **style))


def test_the_owner_is_the_package_with_the_real_file(env, cudart, load):
    facts = load(cudart)
    owner = facts.owner(cudart)
    assert facts.owner_label(cudart) == CUDART
    assert (owner["build"], owner["channel"]) == ("h85509e4_2", "conda-forge")
    assert owner["requirements"] == ["cuda-version >=12.4,<12.5.0a0"]
    assert (facts.file(cudart)["origin"], owner["environment"]) == ("conda", str(env.prefix))
    assert facts.claims(cudart) == {}


@pytest.mark.parametrize(
    "stored, name",
    [
        ("https://example.org/t/secret-token/conda-forge/linux-64", "conda-forge"),
        ("https://example.org/nvidia/label/cuda-12.4.0/noarch", "nvidia/label/cuda-12.4.0"),
        ("https://example.org/pkgs/main", "defaults"),
        ("https://me:secret@example.org/linux-64", None),
        (None, None),
    ],
)
def test_a_channel_is_kept_by_name(env, cudart, load, stored, name):
    edit_record(record_path(env), lambda record: record.update(channel=stored))
    assert load(cudart).owner(cudart).get("channel") == name


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda record: json.dumps(record, separators=",:"), id="compact"),
        pytest.param(lambda record: json.dumps(dict(reversed(record.items()))), id="reversed"),
        pytest.param(
            lambda record: (
                "\ufeff" + json.dumps(record, indent="\t").replace("\n", "\r\n") + "\r\n"
            ),
            id="bom-and-crlf",
        ),
    ],
)
def test_any_layout_of_the_json_gives_the_owner_and_size(env, cudart, library, load, resave):
    record_path(env).write_bytes(resave(json.loads(record_path(env).read_text())).encode())
    library(cudart.resolve(), "libcudart.so.12", padding=1)
    facts = load(cudart)
    assert facts.claims(cudart) == {CUDART[1]: "differs"}
    assert "problem" not in facts.owner(cudart)
    assert facts.version(cudart) == (None, None)


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_names_that_json_escapes(env, library, load, ensure_ascii):
    paths = [
        library(env.prefix / "lib" / name) for name in ('q"{/liba.so', "libé1.so", "é/libb.so")
    ]
    edit_record(record_conda(env.prefix, "odd", "1", "0", paths), ensure_ascii=ensure_ascii)
    facts = load(*paths)
    assert [facts.owner_label(path) for path in paths] == [("conda", "odd", "1")] * 3


def test_a_cut_record_still_names_the_owner(env, cudart, load):
    text = record_path(env).read_text()
    record_path(env).write_text(text[: text.index('"size_in_bytes"')])
    facts = load(cudart)
    assert facts.owner_label(cudart) == CUDART
    assert facts.owner(cudart)["problem"] == f"{record_path(env)} is cut short or is not JSON"
    assert facts.claims(cudart) == {}


@pytest.mark.parametrize("content", [b"", bytes(4096), b"<html>"], ids=["empty", "zeros", "html"])
def test_a_ruined_record_is_named_and_spoils_no_other(env, cudart, library, load, content):
    other = library(env.prefix / "lib/libnccl.so.2")
    record_conda(env.prefix, "nccl", "2.27.3.1", "0", [other])
    (env.prefix / "lib/libcudart.so.12").unlink()
    ruined = next(env.prefix.glob("targets/*/lib/libcudart*"))
    record_path(env).write_bytes(content)
    facts = load(ruined, other)
    assert facts.owner(ruined) is None
    assert facts.file(ruined)["owner_problem"] == f"{record_path(env)} is cut short or is not JSON"
    assert facts.owner_label(other) == ("conda", "nccl", "2.27.3.1")


def test_a_file_with_the_prefix_written_into_it_is_not_overwritten(env, cudart, library, load):
    def mark(record):
        record["paths_data"]["paths"][0].update(prefix_placeholder="/opt/build", file_mode="binary")

    edit_record(record_path(env), mark)
    library(cudart.resolve(), "libcudart.so.12")
    os.utime(record_path(env), (0, 0))
    facts = load(cudart)
    assert facts.claims(cudart) == {}
    assert facts.version(cudart) == ("12.4.127", "file name")


def test_an_environment_of_links_into_the_package_cache(env, library, tmp_path, load):
    link = env.prefix / "lib/libnccl.so.2"
    link.symlink_to(library(tmp_path / "pkgs/nccl-2.27.3.1-0/lib/libnccl.so.2"))
    record_conda(env.prefix, "nccl", "2.27.3.1", "0", [link])
    facts = load(link)
    assert facts.owner_label(link) == ("conda", "nccl", "2.27.3.1")
    assert facts.file(link)["environment"] == str(env.prefix)


@pytest.mark.parametrize("installer", ["conda", "pip"])
def test_the_record_inside_a_conda_package_is_no_second_claim(env, library, load, installer):
    extension = library(env.site / "torchvision/_C.so")
    info = record_wheel(env.site, "torchvision", "0.20.1a0", [extension], installer=installer)
    library(extension, padding=512)  # conda-build patches the RPATH after pip has written RECORD
    record_conda(env.prefix, "torchvision", "0.20.1", "cuda118_0", [extension, info])
    facts = load(extension)
    assert facts.owner_label(extension) == ("conda", "torchvision", "0.20.1")
    assert facts.claims(extension) == {}


@pytest.mark.parametrize("version", ["0.21.0", "0.20.1"], ids=["newer", "same-version"])
def test_pip_over_conda(env, library, load, version):
    extension = library(env.site / "torchvision/_C.so")
    conda = env.record("torchvision", "0.20.1", [extension])
    shutil.rmtree(env.site / "torchvision-0.20.1.dist-info")
    files = [library(extension, padding=512), write(extension.with_name("new.py"))]
    record_wheel(env.site, "torchvision", version, files)
    facts = load(extension)
    assert facts.owner_label(extension) == ("pip", "torchvision", version)
    assert facts.owner(extension)["installed_over"] == str(conda)
    assert sorted(claim["state"] for claim in facts.file(extension)["claims"]) == [
        "differs",
        "matches",
    ]


def test_conda_over_pip(env, library, load):
    extension = library(env.site / "torchvision/_C.so")
    record_wheel(env.site, "torchvision", "0.21.0", [extension])
    env.record("torchvision", "0.20.1", [library(extension, padding=512)])
    facts = load(extension)
    assert facts.owner_label(extension) == ("conda", "torchvision", "0.20.1")
    assert len(facts.file(extension)["claims"]) == 2


def test_a_wheel_in_a_conda_environment_is_pips(env, library, load):
    nccl = library(env.site / "nvidia/nccl/lib/libnccl.so.2")
    record_wheel(env.site, "nvidia-nccl-cu12", "2.21.5", [nccl])
    facts = load(nccl)
    assert facts.file(nccl)["origin"] == "pip"
    assert "installed_over" not in facts.owner(nccl)
