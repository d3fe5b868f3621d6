"""The suite for real GPUs passes only for what it has really run."""

import shutil
import sys
import tarfile

import pytest

from driver.rig import CUDA_INCLUDE, FAKE, NO_REAL_DRIVER
from support.harness import CUDATRACE, METER, PRELOAD, ROOT, compile_library, report

# What the fake driver lacks to get through the suite's first kernel, whose result is STORED.
CONTEXT_AND_MEMORY = """
    int cuDevicePrimaryCtxRetain(void) { return 0; }
    int cuCtxSetCurrent(void) { return 0; }
    int cuMemAlloc_v2(void) { return 0; }
    int cuMemcpyDtoH_v2(int *to) { *to = STORED; return 0; }"""


@pytest.fixture
def suite(rig):
    """Runs a script of a bundle that has no compiled kernels and finds no framework."""
    bundle = shutil.copytree(ROOT / "tests/gpu", rig.folder / "bundle")
    for file in METER, ROOT / "tests/support/footprint.py":
        shutil.copy(file, bundle)
    for file in CUDATRACE, PRELOAD:
        copy = bundle / file.relative_to(CUDATRACE.parents[1])
        copy.parent.mkdir(parents=True)
        shutil.copy(file, copy)

    def run_script(*options, script="suite.py", driver):
        env = {"LD_LIBRARY_PATH": driver, "CUDATRACE_GPU_PYTHONS": "/bin/false"}
        process = rig.run(sys.executable, bundle / script, *options, env=env)
        return process.returncode, process.stdout + process.stderr

    return run_script


def driver_that_stores(rig, fakes, value):
    path = rig.folder / "driver/libcuda.so.1"
    flags = [FAKE / "libcuda.c", "-isystem", CUDA_INCLUDE, f"-DSTORED={value}", "-ldl"]
    compile_library(path, CONTEXT_AND_MEMORY, "-Wl,-Bsymbolic", *flags)
    return f"{path.parent}:{fakes.driver().parent}"


@NO_REAL_DRIVER
@pytest.mark.parametrize("script", ["suite.py", "launches.py"])
def test_it_fails_with_no_driver(suite, script):
    status, output = suite(script=script, driver=None)
    assert status == 1 and "no working GPU" in output and "libcuda.so.1" in output
    assert "OK" not in output


def test_it_fails_on_a_driver_that_runs_nothing(rig, fakes, suite):
    status, output = suite(driver=driver_that_stores(rig, fakes, 0))
    assert status == 1 and "did not run it" in output and "OK" not in output


def test_a_missing_tool_is_a_failure_and_the_traces_still_come_back(rig, fakes, suite):
    status, output = suite("--without", "nvcc", driver=driver_that_stores(rig, fakes, 42))
    assert status == 1 and "--without jax" in output and "OK" not in output
    with tarfile.open(rig.folder / "gpu-traces.tar.gz") as archive:
        assert b"ptx_too_new: passed" in archive.extractfile("gpu-traces/log.txt").read()
        trace = rig.write("kept", archive.extractfile("gpu-traces/test_ptx_too_new-1.trace").read())
    assert report(trace)["findings"][0]["id"] == "ptx-too-new"


def test_a_run_that_leaves_tests_out_is_not_called_ok(rig, fakes, suite):
    without, driver = (
        ["--without", "nvcc", "torch", "cupy", "jax"],
        driver_that_stores(rig, fakes, 42),
    )
    status, output = suite(*without, driver=driver)
    assert status == 0 and "IN PART: 1 of " in output and "OK" not in output
    status, output = suite(*without, "--only", "jax", driver=driver)
    assert status == 1 and "FAILED" in output
