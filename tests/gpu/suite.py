"""The tests that need a real GPU. Run the copy in the bundle: see docs/gpu.md."""

import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from bundle import CUDATRACE, HERE, first_gpu, program, run

ARCH, NO_GPU = first_gpu()
PYTHONS = os.environ.get("CUDATRACE_GPU_PYTHONS", sys.executable).split(":")
KEPT_TRACES = os.environ.get("CUDATRACE_GPU_TRACES")


class GpuTest(unittest.TestCase):
    def setUp(self):
        if NO_GPU:
            self.skipTest(NO_GPU)
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.runs = 0

    def caches(self, name):
        variables = ["CUDA_CACHE_PATH", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR"]
        return {variable: self.folder / name / variable for variable in variables}

    def trace(self, *command, flags=(), env=None):
        """The finished process and the report. Runs of one test share their caches."""
        self.runs += 1
        path = self.folder / f"{self._testMethodName}-{self.runs}.trace"
        env = {**self.caches("traced"), **(env or {})}
        process = run(CUDATRACE, "-q", "-o", path, *flags, "--", *command, env=env)
        if KEPT_TRACES:
            os.makedirs(KEPT_TRACES, exist_ok=True)
            shutil.copy(path, KEPT_TRACES)
        return process, json.loads(run(CUDATRACE, "report", "--json", path).stdout)

    def kernels(self, build):
        path, reason = program(f"kernels-{build}")
        return path or self.skipTest(reason)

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
        self.assertEqual((report["driver"]["init_result"], report["gpus"][0]["arch"]), (0, ARCH))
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
        if ARCH == "sm_75":
            self.skipTest("the build for another GPU is for this one")
        self.check([self.kernels("turing")], "no-kernel-image", 209)

    def test_ptx_too_new(self):
        self.check([sys.executable, HERE / "workloads.py", "future_ptx"], "ptx-too-new", 222)

    def test_jit_switched_off(self):
        self.check([self.kernels("ptx")], "jit-unavailable", 223, {"CUDA_DISABLE_PTX_JIT": 1})

    def test_no_device(self):
        self.check([self.kernels("sass")], "no-device", env={"CUDA_VISIBLE_DEVICES": ""})


class Frameworks(GpuTest):
    def check(self, workload, *modules):
        for python in PYTHONS:
            if run(python, "-c", f"import {', '.join(modules)}").returncode == 0:
                break
        else:
            self.skipTest(f"no Python in CUDATRACE_GPU_PYTHONS has {' and '.join(modules)}")
        command = [python, HERE / "workloads.py", workload]
        untraced = run(*command, env=self.caches("untraced"))
        self.assertEqual(untraced.returncode, 0, untraced.stderr)
        for flags in [], ["--no-audit"]:
            traced, report = self.trace(*command, flags=flags)
            self.assertEqual(
                (traced.returncode, traced.stdout), (0, untraced.stdout), traced.stderr
            )
            self.assertEqual(report["driver"]["init_result"], 0)
            self.assertTrue(any(code["outcome"] != "unused" for code in report["gpu_code"]))
            self.assertEqual(self.faults(report), [])

    def test_torch(self):
        self.check("on_torch", "torch")

    def test_triton(self):
        self.check("on_triton", "torch", "triton")

    def test_cupy(self):
        self.check("on_cupy", "cupy")

    def test_jax(self):
        self.check("on_jax", "jax")


if __name__ == "__main__":
    unittest.main(verbosity=2)
