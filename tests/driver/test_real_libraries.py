"""NVIDIA's own driver, stub, runtimes and compilers, which all load without a GPU."""

import pytest

from driver.rig import AUDIT_MODES, NO_GPU, ROUTES
from lab import environment, library
from support.harness import compile_c

pytestmark = pytest.mark.lab

COUNT_DEVICES = """
    #include <stdio.h>
    int cudaGetDeviceCount(int *);
    int main(void) { int count; printf("%d\\n", cudaGetDeviceCount(&count)); return 0; }
"""
RUNTIMES = {
    "10.2": ("cudart-10.2", "libcudart.so.10.2"),
    "11.8": ("cudart-11.8", "libcudart.so.11.0"),
    "12.4": ("cudart-12.4", "libcudart.so.12"),
    "12.9": ("cudart-dev-12.9", "libcudart.so.12"),
    "12.9-static": ("cudart-dev-12.9", "libcudart_static.a"),
    "13.0": ("cudart-13.0", "libcudart.so.13"),
    "13.0-static": ("cudart-13.0", "libcudart_static.a"),
}
VERSIONS = {"12.9": "575.57.08", "13.2": "595.45.04"}


def compat(cuda):
    return library(f"cuda-compat-{cuda}", "libcuda.so.1")


def counting_program(rig, release):
    runtime = library(*RUNTIMES[release])
    flags = [runtime, f"-Wl,-rpath,{runtime.parent}", "-ldl", "-lpthread", "-lrt"]
    return compile_c(rig.folder / "program", COUNT_DEVICES, *flags)


def trace_and_compare(rig, command, folder, flags=()):
    """Traces it on a machine with no GPU, and checks that it prints what it does untraced."""
    return rig.compare(*command, flags=flags, env={"LD_LIBRARY_PATH": folder}, machine=NO_GPU)


def check_driver(traced, cuda, result):
    expected = {
        "path": str(compat(cuda).resolve()),
        "version": VERSIONS[cuda],
        "cuda_version": cuda,
        "init_result": result,
    }
    assert expected.items() <= traced.report["driver"].items()
    assert traced.records["driver"][0]["kind"] == "compat"


@AUDIT_MODES
@pytest.mark.parametrize("release", RUNTIMES)
def test_through_each_runtime(rig, release, flags):
    cuda = "13.2" if release.startswith("13") else "12.9"
    traced = trace_and_compare(rig, [counting_program(rig, release)], compat(cuda).parent, flags)
    assert traced.process.stdout == "100\n"
    check_driver(traced, cuda, 100)
    assert traced.faults == []


@AUDIT_MODES
@pytest.mark.parametrize("route", ROUTES)
def test_through_each_route(rig, route, flags):
    traced = trace_and_compare(rig, rig.route(route, compat("12.9")), compat("12.9").parent, flags)
    assert traced.process.stdout.startswith("result 100 ")
    check_driver(traced, "12.9", 100)


@pytest.mark.parametrize("release", ["13.0", "13.0-static"])
def test_a_runtime_that_is_too_new_never_calls_cuinit(rig, release):
    traced = trace_and_compare(rig, [counting_program(rig, release)], compat("12.9").parent)
    assert traced.process.stdout == "35\n"
    check_driver(traced, "12.9", None)
    assert traced.faults == [("driver-too-old", "warning")]


@pytest.mark.parametrize("release", ["10.2", "11.8", "12.9", "12.9-static"])
def test_the_toolkits_stub(rig, release):
    (rig.folder / "libcuda.so.1").symlink_to(library("cudart-dev-12.9", "libcuda.so"))
    traced = trace_and_compare(rig, [counting_program(rig, release)], rig.folder)
    assert traced.records["driver"][0]["kind"] == "stub"
    assert traced.records["driver"][0]["callers"]
    assert traced.faults == [("driver-stub", "warning")]


@pytest.mark.parametrize("cuda", VERSIONS)
def test_a_lookup_gives_the_function_that_is_exported(rig, cuda):
    """The hooks take a looked-up function's signature from its name, up to this release."""
    script = """
        cuda = ctypes.CDLL("libcuda.so.1")
        exported = ["cuInit", "cuModuleLoad", "cuModuleLoadDataEx", "cuModuleGetFunction",
            "cuLibraryLoadData", "cuLibraryLoadFromFile", "cuLibraryGetKernel", "cuLinkAddData_v2",
            "cuLinkAddFile_v2", "cuKernelGetFunction", "cuGetProcAddress_v2", "cuLaunchKernel"]
        version, found = ctypes.c_int(), c_void_p()
        cuda.cuDriverGetVersion(byref(version))
        for name in exported:
            bare = name.removesuffix("_v2").encode()
            check(cuda.cuGetProcAddress_v2(bare, byref(found), version, c_size_t(0), None))
            assert found.value == ctypes.cast(cuda[name], c_void_p).value, name
    """
    rig.script(script, env={"LD_LIBRARY_PATH": compat(cuda).parent}, machine=NO_GPU)


def test_nvrtc(rig):
    nvrtc = library("pip-cupy", "libnvrtc.so.12")
    script = f"""
        nvrtc = ctypes.CDLL({str(nvrtc)!r})
        print([nvrtc_compile(nvrtc, target) for target in ("sm_90", "sm_90", "sm_120")])
    """
    traced = rig.script(script)
    assert traced.process.stdout == "[0, 0, 5]\n"
    seen = [
        (compiler["version"], compiler["target"], compiler["count"], compiler["result"])
        for compiler in traced.records["gpu_compilers"]
    ]
    assert seen == [("12.4.127", "sm_90", 2, 0), ("12.4.127", "sm_120", 1, 5)]
    assert traced.faults == [("compiler-unsuited", "warning")]


@pytest.mark.parametrize(
    ("place", "form"),
    [("nvjitlink-12.1", "__nvJitLink{}_12_1"), ("pip-cu124", "nvJitLink{}")],
    ids=["versioned", "plain"],
)
def test_nvjitlink(rig, place, form):
    linker = library(place, "libnvJitLink.so.12")
    script = f"""
        linker, link = ctypes.CDLL({str(linker)!r}), c_void_p()
        call = lambda name, *arguments: check(linker[{form!r}.format(name)](*arguments))
        code = b".version 8.0\\n.target sm_80\\n.address_size 64\\n.visible .entry k() {{ret;}}\\0"
        call("Create", byref(link), 1, (ctypes.c_char_p * 1)(b"-arch=sm_86"))
        call("AddData", link, 2, code, c_size_t(len(code)), b"k")
        call("Complete", link)
    """
    (compiler,) = rig.script(script).records["gpu_compilers"]
    expected = {"kind": "nvJitLink", "path": str(linker.resolve()), "result": 0, "count": 1}
    assert expected.items() <= compiler.items()
    assert compiler["version"].startswith("12.")


def test_tritons_ptxas(rig):
    ptxas = library("pip-cu124", "ptxas")
    script = f"import subprocess; subprocess.run([{str(ptxas)!r}, '--gpu-name=sm_120'], check=True)"
    traced = rig.script(script, 1)
    assert traced.records["gpu_compilers"][0]["version"].startswith("12.4.")
    assert traced.faults == [("compiler-unsuited", "error")]


@pytest.mark.parametrize("with_driver", [False, True], ids=["no-driver", "driver"])
@pytest.mark.parametrize("script", ["import torch", "import torch; torch.cuda.is_available()"])
def test_torch_on_a_machine_with_no_gpu_is_healthy(rig, script, with_driver):
    env = {"LD_LIBRARY_PATH": compat("12.9").parent if with_driver else None}
    python = environment("pip-cu124") / "bin/python"
    traced = rig.trace(python, "-c", script, env=env, machine=NO_GPU)
    assert (traced.process.returncode, traced.faults) == (0, [])
