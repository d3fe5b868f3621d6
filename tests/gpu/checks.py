"""The tests that need a real GPU. suite.py runs them."""

import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from bundle import CUDATRACE, HERE, METER, kernels_program, run
from footprint import Footprints

PYTHONS = os.environ.get("CUDATRACE_GPU_PYTHONS", sys.executable).split(":")
CACHES = ["CUDA_CACHE_PATH", "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "CUPY_CACHE_DIR"]


class GpuTest(unittest.TestCase):
    # The runner sets these. With no architecture, it is a rehearsal on the CPU.
    arch = None
    traces = None
    without = ()

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.runs = 0

    def lacks(self, tools, reason):
        if set(tools) & set(self.without):
            self.skipTest(f"left out by --without: it needs {' and '.join(tools)}")
        self.fail(f"{reason}. To leave this test out, pass --without {tools[-1]}")

    def settings(self, caches):
        device = {"CUDATRACE_GPU_DEVICE": "cuda" if self.arch else "cpu"}
        return {**device, **{variable: self.folder / caches / variable for variable in CACHES}}

    def trace(self, *command, flags=(), env=None, meter=()):
        """The finished process and the report. Runs of one test share their caches."""
        self.runs += 1
        path = self.traces / f"{self._testMethodName}-{self.runs}.trace"
        env = {**self.settings("traced"), **(env or {})}
        process = run(*meter, CUDATRACE, "-q", "-o", path, *flags, "--", *command, env=env)
        return process, json.loads(run(CUDATRACE, "report", "--json", path).stdout)

    def kernels(self, build):
        reason = "the bundle was built on a machine with no nvcc and CUPTI"
        return kernels_program(build) or self.lacks(["nvcc"], reason)

    @staticmethod
    def faults(report):
        return [finding["id"] for finding in report["findings"] if finding["severity"] != "note"]


class AgainstCupti(GpuTest):
    def check(self, build, outcome, chosen, **options):
        kernels = self.kernels(build)
        process, report = self.trace(kernels, **options)
        self.assertEqual(process.returncode, 0, process.stderr)
        cupti = json.loads(process.stdout)
        self.assertEqual((cupti["total"], cupti["cupti_error"]), (7, 0))
        (own,) = [code for code in report["gpu_code"] if code["owner"] == str(kernels)]
        self.assertEqual((own["outcome"], own["observed"]), (outcome, True))
        self.assertTrue(own["chosen"].startswith(chosen), own)
        compiled = [code for code in report["gpu_code"] if code["outcome"] == "jit"]
        self.assertEqual(sum(code["count"] for code in compiled), cupti["compiles"])
        if outcome == "jit_cached":
            self.assertGreater(cupti["cache_loads"], 0)
        self.assertEqual(
            (report["driver"]["init_result"], report["gpus"][0]["arch"]), (0, self.arch)
        )
        self.assertEqual(self.faults(report), [])

    def test_sass(self):
        self.check("sass", "sass", "sm_")

    def test_ptx_cold_then_cached(self):
        self.check("ptx", "jit", "compute_75")
        self.check("ptx", "jit_cached", "compute_75")

    def test_ptx_without_the_auditor(self):
        self.check("ptx", "jit", "compute_75", flags=["--no-audit"])

    def test_forced_jit(self):
        self.check("sass", "jit", "compute_", env={"CUDA_FORCE_PTX_JIT": 1})


class Failures(GpuTest):
    def check(self, command, finding, result=None, env=None):
        process, report = self.trace(*command, env=env)
        self.assertEqual(process.returncode, 1, process.stderr)
        self.assertEqual(self.faults(report), [finding])
        failed = [code["result"] for code in report["gpu_code"] if code["outcome"] == "failed"]
        self.assertEqual(set(failed), {result} if result else set())

    def test_no_kernel_image(self):
        if self.arch == "sm_75":
            self.skipTest("the build for another GPU is for this one")
        self.check([self.kernels("turing")], "no-kernel-image", 209)

    def test_ptx_too_new(self):
        self.check([sys.executable, HERE / "workloads.py", "future_ptx"], "ptx-too-new", 222)

    def test_jit_switched_off(self):
        self.check([self.kernels("ptx")], "jit-unavailable", 223, {"CUDA_DISABLE_PTX_JIT": 1})

    def test_no_device(self):
        self.check([self.kernels("sass")], "no-device", env={"CUDA_VISIBLE_DEVICES": ""})


class Frameworks(GpuTest):
    """Each runs traced against untraced, with cold caches, with and without the auditor."""

    def python_with(self, modules):
        for python in PYTHONS:
            if run(python, "-c", f"import {', '.join(modules)}").returncode == 0:
                return python
        return self.lacks(
            modules, f"no Python in CUDATRACE_GPU_PYTHONS has {' and '.join(modules)}"
        )

    def check(self, workload, *modules):
        command = [self.python_with(modules), HERE / "workloads.py", workload]
        for flags in [], ["--no-audit"]:
            with Footprints(METER) as memory:
                untraced = run(*memory.untraced, *command, env=self.settings(f"plain{self.runs}"))
                self.assertEqual(untraced.returncode, 0, untraced.stderr)
                self.assertTrue(untraced.stdout)
                options = {"env": self.settings(f"traced{self.runs}"), "meter": memory.traced}
                traced, report = self.trace(*command, flags=flags, **options)
                self.assertEqual(traced.returncode, 0, traced.stderr)
                self.assertEqual(traced.stdout, untraced.stdout)
            self.assertEqual(self.faults(report), [])
            if self.arch:
                self.assertEqual(report["driver"]["init_result"], 0)
                self.assertTrue(any(code["outcome"] != "unused" for code in report["gpu_code"]))

    def test_torch(self):
        self.check("on_torch", "torch")

    def test_torch_compile(self):
        self.check("on_torch_compile", "torch", "triton")

    def test_graph_capture(self):
        self.check("on_graph_capture", "torch")

    def test_nccl(self):
        self.check("on_nccl", "torch")

    def test_forked_workers(self):
        self.check("on_forked_workers", "torch")

    def test_profiler(self):
        self.check("on_profiler", "torch")

    def test_triton(self):
        self.check("on_triton", "torch", "triton")

    def test_cupy(self):
        self.check("on_cupy", "cupy")

    def test_jax(self):
        self.check("on_jax", "jax")
