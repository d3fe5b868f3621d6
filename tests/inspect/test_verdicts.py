"""--gpu and --driver. The rules for one fatbin are tested in unit/compatibility_test.c."""

import pytest

from support.fatbins import cubin, entry, fatbin, gpu_library, inspected, saved, section_source
from support.harness import compile_library, cudatrace, cudatrace_json

NATIVE = fatbin("sm_90", "compute_90")
OLD_PTX = fatbin("sm_80", entry("compute_80", isa="8.0"))
NEW_PTX = fatbin(entry("compute_80", isa="8.7"))
FOR_OTHERS = fatbin("sm_100a", "compute_120")


@pytest.mark.parametrize(
    ("fatbins", "verdict", "words"),
    [
        ([NATIVE, FOR_OTHERS], "sass", "would run SASS"),
        ([NATIVE, OLD_PTX, FOR_OTHERS], "jit", "would need JIT"),
        ([NEW_PTX, NATIVE, OLD_PTX], "ptx_too_new", "too new for the driver"),
        ([FOR_OTHERS], "none", "no code to run"),
    ],
)
def test_worst_of_the_fatbins_that_hold_code_for_the_gpu(tmp_path, fatbins, verdict, words):
    file = saved(tmp_path / "file", b"".join(fatbins))
    options = ["--gpu", "sm_90", "--driver", "12.4"]
    assert inspected(file, *options)["verdict"] == verdict
    assert words in cudatrace("inspect", *options, file).stdout.splitlines()[0]


def test_counts_stand_beside_the_verdict(tmp_path):
    file = saved(tmp_path / "file", NATIVE * 4 + OLD_PTX * 3 + NEW_PTX * 2 + FOR_OTHERS)
    counts = inspected(file, "--gpu", "9.0", "--driver", "12")["counts"]
    assert counts == {"sass": 4, "jit": 3, "ptx_too_new": 2, "none": 1}


def test_the_driver_that_it_names_is_the_oldest_that_works(tmp_path):
    file = saved(tmp_path / "file", OLD_PTX + NEW_PTX + fatbin(entry("compute_120", isa="9.0")))
    assumed = inspected(file, "--gpu", "sm_90")
    assert (assumed["verdict"], assumed["jit_needs_cuda"]) == ("jit", "12.8")
    assert inspected(file, "--gpu", "sm_90", "--driver", "12.8")["verdict"] == "jit"
    text = cudatrace("inspect", "--gpu", "sm_90", "--driver", "12.7", file).stdout
    assert "error 222" in text and "CUDA 12.8 or later" in text


@pytest.mark.parametrize(("gpu", "verdict"), [("sm_80", "sass"), ("sm_90", "jit")])
def test_link_inputs_count_only_where_the_linked_code_does_not_suit(tmp_path, gpu, verdict):
    inputs = section_source(fatbin("compute_80", "lto_80"), "__nv_relfatbin")
    library = compile_library(tmp_path / "lib.so", section_source(fatbin("sm_80")) + inputs)
    assert inspected(library, "--gpu", gpu)["verdict"] == verdict


@pytest.mark.parametrize("has_kernel", [True, False])
def test_a_file_without_kernels_is_no_alarm(tmp_path, has_kernel):
    saved(tmp_path / "libreal.so", NATIVE)
    old = entry("sm_52", payload=cubin("sm_52", has_kernel=has_kernel), compression="lz4")
    saved(tmp_path / "libold.so", fatbin(old))
    first_line = cudatrace("inspect", "--gpu", "sm_90", tmp_path).stdout.splitlines()[0]
    assert "libreal.so would run SASS" in first_line
    assert ("libold.so would have no code" in first_line) == has_kernel


@pytest.mark.parametrize(("isa", "is_warned"), [("9.0", True), ("8.8", False)])
def test_sass_from_a_later_major_version_is_not_called_fine(tmp_path, isa, is_warned):
    file = saved(tmp_path / "file", fatbin("sm_90", entry("compute_120", isa=isa)))
    text = cudatrace("inspect", "--gpu", "sm_90", "--driver", "12.4", file).stdout
    assert ("later major version" in text.splitlines()[0]) == is_warned


def verdict(path, gpu):
    return cudatrace_json("inspect", "--gpu", gpu, path)["verdict"]


@pytest.mark.parametrize("gpu", ["H100@535", "gpu:h100:4@535.104.05", "SM_90@12.2", "9.0@535"])
def test_every_spelling_of_a_machine(tmp_path, gpu):
    answer = cudatrace_json("inspect", "--gpu", gpu, saved(tmp_path / "file", NATIVE))
    assert (answer["gpu"], answer["driver"], answer["verdict"]) == ("sm_90", "12.2", "runs")


def test_the_runtime_that_a_file_links_leads(tmp_path):
    cudart = compile_library(tmp_path / "libcudart.so.13")
    library = compile_library(tmp_path / "libops.so", section_source(fatbin("sm_90")), cudart)
    assert [verdict(library, gpu) for gpu in ("H100@575", "H100@580")] == ["fails", "runs"]
    text = cudatrace("inspect", "--gpu", "H100@575", library).stdout
    assert "CUDA 13" in text.splitlines()[0] and "needs driver 580" in text


def test_only_the_compression_of_the_chosen_image_counts(tmp_path):
    file = saved(tmp_path / "file", fatbin("sm_80", entry("sm_90", compression="zstd")))
    verdicts = [verdict(file, gpu) for gpu in ("A100@535", "H100@535", "H100@550")]
    assert verdicts == ["runs", "fails", "runs"]


@pytest.mark.parametrize(("others", "expected"), [(50, "runs"), (500, "fails")])
def test_a_stray_fatbin_is_no_support(tmp_path, others, expected):
    file = saved(tmp_path / "file", fatbin("sm_70") + NATIVE * others)
    assert verdict(file, "V100") == expected


@pytest.mark.parametrize(("name", "expected"), [("libcusparse.so.12", "runs"), ("_C.so", "fails")])
def test_nvidias_ptx_beside_native_code_is_meant_for_other_gpus(tmp_path, name, expected):
    library = gpu_library(tmp_path / name, NATIVE, NATIVE, NEW_PTX)
    assert verdict(library, "H100@535") == expected


def test_what_a_framework_does_without_does_not_lead(tmp_path):
    gpu_library(tmp_path / "libtorch_cuda.so", fatbin("sm_70", "sm_80"))
    gpu_library(tmp_path / "libcusparseLt.so.0", fatbin("sm_80"))
    assert verdict(tmp_path, "V100") == "runs"
    first, rest = cudatrace("inspect", "--gpu", "V100", tmp_path).stdout.split("\n", 1)
    assert "libtorch_cuda.so would run SASS" in first
    assert "libcusparseLt.so.0 would not run" in rest
