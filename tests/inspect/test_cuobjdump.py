"""inspect against cuobjdump, on NVIDIA's and PyTorch's real libraries."""

import hashlib
import re
import shutil

import pytest

from lab import environment, library
from support.cuobjdump import LIBRARIES, as_cuobjdump_counts, cuobjdump_images, cuobjdump_path
from support.fatbins import inspected
from support.harness import cudatrace_json, run

pytestmark = pytest.mark.lab

RELOCATABLE = ("pip-cu130", "libnccl.so.2")
ARCHIVE = ("conda-cu118", "libcudadevrt.a")
OLDEST = ("cudart-10.2", "libcusparse.so.10")


@pytest.mark.parametrize(("source", "pattern"), [*LIBRARIES, RELOCATABLE, ARCHIVE, OLDEST])
def test_same_counts(source, pattern):
    file = library(source, pattern)
    expected = cuobjdump_images(file)
    assert expected and as_cuobjdump_counts(inspected(file)["images"]) == expected


def take_digests(folder):
    """Each image's hash by its number and kind. Removes the folder, which can hold gigabytes."""
    digests = {}
    for file in folder.iterdir():
        number, kind = re.search(r"\.(\d+)\.\w+\.(cubin|ptx)$", file.name).groups()
        digests[number, kind] = hashlib.sha256(file.read_bytes()).hexdigest()
    shutil.rmtree(folder)
    return digests


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        OLDEST,
        ("pip-cu124", "libcublasLt.so.12"),
        ("pip-cu130", "libcusparse.so.12"),
        ("pip-cu130", "libcudnn_cnn.so.9"),
    ],
)
def test_same_extracted_images(tmp_path, source, pattern):
    file, folder = library(source, pattern), tmp_path / "images"
    folder.mkdir()
    run(cuobjdump_path(), "-xelf", "all", "-xptx", "all", file, cwd=folder, check=True)
    expected = take_digests(folder)
    cudatrace_json("inspect", "--extract", folder, file)
    assert expected and take_digests(folder) == expected


def test_whole_environment():
    answer = cudatrace_json("inspect", "--gpu", "sm_90", environment("conda-cu118"))
    verdicts = {file["path"]: file["verdict"] for file in answer["files"]}
    assert len(verdicts) == len(answer["files"]) and answer["problems"] == []
    # This torch was built for GPUs up to sm_89.
    assert verdicts[str(library("conda-cu118", "libtorch_cuda.so").resolve())] == "jit"
    assert verdicts[str(library("conda-cu118", "libcublas.so.11").resolve())] == "sass"
