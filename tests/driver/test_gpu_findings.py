"""Each finding about GPU code, beside a set-up that looks like it and is healthy."""

import shutil

import pytest

from driver.rig import NO_REAL_DRIVER, Machine
from support.environments import record_wheel
from support.fatbins import cubin, entry, fatbin, ptx
from support.harness import compile_c, compile_library

SASS = fatbin("sm_90", "compute_90")
PTX_ONLY = fatbin("compute_80")
OTHER_GPU = fatbin("sm_80", "sm_86")
SLOW = {"FAKE_COMPILE_MS": 1050}
EAGER = {"CUDA_MODULE_LOADING": "EAGER"}


class TestNoKernelImage:
    def test_the_fatbin_is_judged_alone_and_its_library_named(self, rig):
        traced = rig.launch(SASS, OTHER_GPU, status=1)
        assert traced.faults == [("no-kernel-image", "error")]
        finding = traced.finding("no-kernel-image")
        assert "libkernels.so" in finding["title"] and "sm_90" in finding["title"]
        assert "code=sm_90" in finding["fix"]

    def test_it_is_an_error_though_the_program_exits_0(self, rig):
        rig.library(OTHER_GPU)
        traced = rig.script("kernels('./libkernels.so').launch(0)")
        assert traced.faults == [("no-kernel-image", "error")]

    def test_code_from_the_heap_is_put_down_to_the_program(self, rig):
        traced = rig.script(f"check(load_module(driver(), {OTHER_GPU}))", 1)
        assert traced.module["owner"] == traced.records["processes"][0]["executable"]
        assert "loaded a module" in traced.finding("no-kernel-image")["title"]

    def test_a_torch_extension_is_to_be_rebuilt(self, rig):
        rig.library(OTHER_GPU, needs=[compile_library(rig.folder / "libc10.so")])
        traced = rig.script("check(kernels('./libkernels.so').launch(0))", 1)
        assert "TORCH_CUDA_ARCH_LIST=9.0" in traced.finding("no-kernel-image")["fix"]

    def test_the_title_names_the_package(self, rig):
        site = rig.folder / "site-packages"
        path = rig.library(OTHER_GPU, name="site-packages/fastops/_C.so")
        record_wheel(site, "fastops", "2.1", [path])
        traced = rig.script(f"check(kernels({str(path)!r}).launch(0))", 1)
        assert traced.finding("no-kernel-image")["title"].startswith("fastops 2.1 has no code")

    def test_an_old_card_needs_an_older_cuda(self, rig):
        traced = rig.launch(fatbin("sm_75", "compute_90"), status=1, env={"FAKE_GPUS": 61})
        assert "before 13.0" in traced.finding("no-kernel-image")["fix"]

    def test_forced_jit_with_no_ptx(self, rig):
        env = {"CUDA_FORCE_PTX_JIT": 1}
        traced = rig.launch(fatbin("sm_90"), status=1, env=env)
        assert rig.rerun_fixed(traced, traced.finding("no-kernel-image"), env=env).returncode == 0

    def test_an_exception_with_no_failed_load_blames_no_library(self, rig):
        traced = rig.script("driver(); check(209)", 1)
        assert traced.faults == [("no-kernel-image", "error")]
        assert traced.finding("no-kernel-image")["title"].startswith("A kernel")

    @pytest.mark.parametrize(("code", "gpu"), [("sm_86", 89), ("sm_120", 121)])
    def test_code_for_an_earlier_minor_is_healthy(self, rig, code, gpu):
        traced = rig.launch(fatbin(code), env={"FAKE_GPUS": gpu})
        assert (traced.module["chosen"], traced.report["findings"]) == (code, [])

    def test_what_eager_loading_tries_in_vain_is_healthy(self, rig):
        rig.library(SASS, OTHER_GPU)
        traced = rig.script("[kernels('./libkernels.so').launch(n) for n in (0, 1)]", env=EAGER)
        assert (traced.outcomes, traced.report["findings"]) == ({"sass": 1, "unused": 1}, [])

    def test_under_eager_loading_the_exception_decides(self, rig):
        assert rig.launch(SASS, OTHER_GPU, status=1, env=EAGER).faults == [
            ("no-kernel-image", "error")
        ]

    def test_a_library_of_nvidias_that_falls_back_is_healthy(self, rig):
        rig.library(OTHER_GPU, SASS, name="libcublasLt.so.12")
        assert rig.script("[kernels('./libcublasLt.so.12').launch(n) for n in (0, 1)]").faults == []


class TestPtxTooNew:
    def test_it_names_both_versions(self, rig):
        traced = rig.launch(fatbin(entry("compute_80", isa="8.7")), status=1)
        assert traced.faults == [("ptx-too-new", "error")]
        title = traced.finding("ptx-too-new")["title"]
        assert "libkernels.so" in title and "CUDA 12.8" in title and "CUDA 12.4" in title

    def test_new_ptx_beside_suitable_sass_is_healthy(self, rig):
        assert rig.launch(fatbin("sm_90", entry("compute_90", isa="8.7"))).report["findings"] == []


class TestUnreadableCode:
    ZSTD = fatbin(entry("sm_90", compression="zstd"))

    @pytest.fixture
    def driver_535(self, fakes):
        return {"LD_LIBRARY_PATH": fakes.driver(12020, "535.183.01").parent}

    def test_zstd_before_driver_550(self, rig, driver_535):
        traced = rig.launch(self.ZSTD, status=1, env=driver_535)
        assert (traced.module["result"], traced.faults) == (200, [("driver-too-old", "error")])
        assert "driver 550" in traced.finding("driver-too-old")["because"][0]

    def test_zstd_from_driver_550_is_healthy(self, rig):
        assert rig.launch(self.ZSTD).report["findings"] == []

    def test_zstd_for_later_gpus_is_never_the_cause(self, rig, driver_535):
        code = fatbin("sm_90", entry("sm_100", compression="zstd"))
        assert rig.launch(code, env=driver_535).report["findings"] == []
        traced = rig.launch(code, status=1, env={**driver_535, "FAKE_LOAD_RESULT": 200})
        assert traced.faults == [("gpu-code-invalid", "error")]

    @pytest.mark.parametrize(
        ("result", "code", "id"),
        [
            (200, ZSTD, "gpu-code-invalid"),
            (218, PTX_ONLY, "gpu-code-invalid"),
            (218, fatbin(entry("compute_80", isa="8.7")), "ptx-too-new"),
            (227, SASS, "driver-too-old"),
        ],
        ids=["image", "ptx", "new-ptx", "loader"],
    )
    def test_each_answer_names_the_library(self, rig, result, code, id):
        traced = rig.launch(code, status=1, env={"FAKE_LOAD_RESULT": result})
        assert traced.faults == [(id, "error")]
        assert "libkernels.so" in traced.finding(id)["title"]

    def test_an_empty_file_in_a_cache_of_kernels(self, rig):
        rig.write("kernel.cubin", b"")
        script = "check(driver().cuModuleLoad(ctypes.byref(ctypes.c_void_p()), b'kernel.cubin'))"
        traced = rig.script(script, 1, env={"FAKE_LOAD_RESULT": 200})
        assert "cache of kernels" in traced.finding("gpu-code-invalid")["fix"]

    def test_a_mistake_after_a_refusal_is_the_programs_own(self, rig):
        script = f"load_module(driver(), {ptx('compute_80')}); {{}}['batch']"
        traced = rig.script(script, 1, env={"FAKE_LOAD_RESULT": 218})
        assert traced.faults == [("gpu-code-invalid", "warning")]


class TestSlowJit:
    def severity(self, traced):
        return traced.finding("jit-slow")["severity"]

    def test_it_is_a_note_once_cached_and_then_silent(self, rig):
        assert self.severity(rig.launch(PTX_ONLY, env=SLOW)) == "note"
        assert rig.launch(PTX_ONLY, env=SLOW).report["findings"] == []

    @pytest.mark.parametrize(
        ("variable", "value"), [("CUDA_CACHE_DISABLE", 1), ("CUDA_CACHE_MAXSIZE", 4096)]
    )
    def test_it_is_a_warning_when_the_next_run_pays_again(self, rig, variable, value):
        traced = rig.launch(PTX_ONLY, env={**SLOW, variable: value})
        assert self.severity(traced) == "warning"
        assert variable in traced.finding("jit-slow")["fix"]

    def test_an_unwritable_cache(self, rig):
        machine = Machine(setup="mount -t tmpfs -o ro none cache")
        traced = rig.launch(PTX_ONLY, env=SLOW, machine=machine)
        assert self.severity(traced) == "warning"
        assert "CUDA_CACHE_PATH" in traced.finding("jit-slow")["fix"]

    def test_jit_by_design_is_healthy(self, rig):
        script = f"check(load_module(driver(), {ptx('compute_80')}))"
        traced = rig.script(script, env={**SLOW, "CUDA_CACHE_DISABLE": 1})
        assert (traced.outcomes, traced.report["findings"]) == ({"jit": 1}, [])


class TestJitUnavailable:
    def test_the_switch(self, rig):
        env = {"CUDA_DISABLE_PTX_JIT": 1}
        traced = rig.launch(PTX_ONLY, status=1, env=env)
        assert (traced.module["result"], traced.faults) == (223, [("jit-unavailable", "error")])
        assert rig.rerun_fixed(traced, traced.finding("jit-unavailable"), env=env).returncode == 0

    def test_the_switch_with_sass_is_healthy(self, rig):
        assert rig.launch(SASS, env={"CUDA_DISABLE_PTX_JIT": 1}).report["findings"] == []

    @NO_REAL_DRIVER
    def test_the_drivers_compiler_is_missing(self, rig, fakes):
        shutil.copy(fakes.driver(), rig.folder)
        traced = rig.launch(PTX_ONLY, status=1, env={"LD_LIBRARY_PATH": rig.folder})
        assert (traced.module["result"], traced.faults) == (221, [("jit-unavailable", "error")])


def banner(version):
    release = version.rsplit(".", 1)[0]
    return f'const char banner[] = "Cuda compilation tools, release {release}, V{version}";\n'


NVRTC = """
    #include <dlfcn.h>
    #include <stdlib.h>
    #include <string.h>
    int nvrtcCreateProgram(void) { return 0; }
    int nvrtcCompileProgram(void *program, int count, const char **options) {
        if (getenv("NEEDS_BUILTINS") && !dlopen("libnvrtc-builtins.so.11.9", RTLD_NOW))
            return 7;
        return atoi(strchr(options[count - 1], '_') + 1) > NEWEST ? 5 : 0;
    }
"""


class TestCompilers:
    def nvrtc(self, rig, version, newest=90):
        path = rig.folder / f"libnvrtc.so.{version.split('.')[0]}"
        return compile_library(path, banner(version) + NVRTC, f"-DNEWEST={newest}", "-ldl")

    def compile_and_load(self, rig, nvrtc, target, code, status=0, **options):
        script = f"""
            cuda = driver()
            if nvrtc_compile(ctypes.CDLL({str(nvrtc)!r}), {target!r}):
                raise RuntimeError("nvrtc: error")
            check(load_module(cuda, {code}))
        """
        return rig.script(script, status, **options)

    def run_ptxas(self, rig, version, target, status=0, **options):
        source = banner(version) + f"int main(void) {{ return {status}; }}"
        ptxas = compile_c(rig.folder / "triton/ptxas", source)
        script = f"""
            import os
            cuda = driver()
            os.system("triton/ptxas --version")
            if os.system("triton/ptxas -v --gpu-name={target} kernel.ptx"):
                raise RuntimeError("Internal Triton PTX codegen error: `ptxas` failed")
            check(load_module(cuda, {cubin(target)}))
        """
        return ptxas, rig.script(script, status, **options)

    def test_nvrtc_is_named_for_what_it_made(self, rig):
        nvrtc = self.nvrtc(rig, "12.4.127")
        traced = self.compile_and_load(rig, nvrtc, "sm_90", cubin("sm_90"))
        (compiler,) = traced.records["gpu_compilers"]
        expected = {"kind": "nvrtc", "path": str(nvrtc), "version": "12.4.127", "target": "sm_90"}
        assert expected.items() <= compiler.items()
        assert (traced.module["compiler"], traced.module["made_at_run_time"]) == (str(nvrtc), True)
        assert traced.report["findings"] == []

    def test_a_ptxas_child_is_named_for_what_it_made(self, rig):
        ptxas, traced = self.run_ptxas(rig, "12.8.93", "sm_90a")
        (compiler,) = traced.records["gpu_compilers"]
        expected = {"kind": "ptxas", "version": "12.8.93", "target": "sm_90a", "count": 1}
        assert expected.items() <= compiler.items()
        assert (traced.module["compiler"], traced.report["findings"]) == (str(ptxas), [])

    def test_ptxas_older_than_the_gpu(self, rig):
        _, traced = self.run_ptxas(rig, "12.4.99", "sm_120", 1, env={"FAKE_GPUS": 120})
        assert traced.faults == [("compiler-unsuited", "error")]
        assert "TRITON_PTXAS_PATH" in traced.finding("compiler-unsuited")["fix"]

    def test_nvrtc_older_than_the_gpu(self, rig):
        traced = self.compile_and_load(rig, self.nvrtc(rig, "11.7.99", 87), "sm_90", None, 1)
        assert traced.faults == [("compiler-unsuited", "error")]

    def test_an_old_nvrtc_that_makes_ptx_for_an_earlier_gpu_is_healthy(self, rig):
        nvrtc = self.nvrtc(rig, "11.7.99", 87)
        traced = self.compile_and_load(rig, nvrtc, "compute_86", ptx("compute_86", "7.7"))
        assert traced.report["findings"] == []

    @pytest.mark.parametrize(
        ("version", "isa", "id"),
        [("13.0.88", "9.0", "compiler-unsuited"), ("12.8.93", "8.7", "ptx-too-new")],
    )
    def test_nvrtc_ahead_of_the_driver(self, rig, version, isa, id):
        nvrtc = self.nvrtc(rig, version)
        traced = self.compile_and_load(rig, nvrtc, "compute_90", ptx("compute_90", isa), 1)
        assert traced.faults == [(id, "error")]

    def test_nvrtc_without_its_builtins(self, rig):
        nvrtc = self.nvrtc(rig, "11.9.1")
        traced = self.compile_and_load(rig, nvrtc, "sm_90", None, 1, env={"NEEDS_BUILTINS": 1})
        assert traced.faults == [("jit-unavailable", "error")]
