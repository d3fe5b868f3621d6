"""What a real nvcc writes, where there is one."""

import re
import shutil

import pytest

from support.fatbins import inspected, saved
from support.harness import cudatrace_json, run

NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


@pytest.fixture
def nvcc(tmp_path):
    if not NVCC:
        pytest.skip("no nvcc on PATH or in /usr/local/cuda")
    source = saved(tmp_path / "kernel.cu", b"__global__ void kernel(int *p) { *p = 1; }\n")

    def compile_to(name, *flags):
        result = run(NVCC, source, "-o", tmp_path / name, *flags)
        if re.search(
            r"[Uu]nsupported (gpu architecture|GNU version)|not defined for", result.stderr
        ):
            pytest.skip(f"this nvcc cannot build the sample: {result.stderr.strip()}")
        assert result.returncode == 0, result.stderr
        return tmp_path / name

    return compile_to


@pytest.mark.parametrize(
    ("flags", "images"),
    [
        (["-cubin", "-arch=sm_80"], ["sm_80"]),
        (["-cubin", "-arch=sm_90a"], ["sm_90a"]),
        (["-ptx", "-arch=sm_90a"], ["compute_90a"]),
        (
            ["-c", "-gencode=arch=compute_100f,code=[sm_100f,compute_100f]"],
            ["sm_100f", "compute_100f"],
        ),
        (["-dc", "-gencode=arch=compute_80,code=[sm_80,lto_80]"], ["sm_80", "lto_80"]),
        (["-lib", "-arch=sm_86"], ["sm_86", "compute_86"]),
    ],
)
def test_images_are_those_asked_for(nvcc, flags, images):
    assert inspected(nvcc("output", *flags))["images"] == dict.fromkeys(images, 1)


def test_an_extracted_cubin_is_the_compilers_own(nvcc, tmp_path):
    fatbin = nvcc(
        "k", "-fatbin", "-arch=sm_80", "-Xfatbin=-compress-all", "--keep", "--keep-dir", tmp_path
    )
    (kept,) = tmp_path.glob("*.cubin")
    cudatrace_json("inspect", "--extract", tmp_path / "out", fatbin)
    assert (tmp_path / "out/k.1.sm_80.cubin").read_bytes() == kept.read_bytes()
    assert ".entry _Z6kernelPi" in (tmp_path / "out/k.1.compute_80.ptx").read_text()
