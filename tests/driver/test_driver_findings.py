"""Each finding about the driver, beside a set-up that looks like it and is healthy."""

import shutil

import pytest

from driver.rig import NO_GPU, NO_REAL_DRIVER, Machine, gpu_machine
from support.fatbins import fatbin
from support.harness import compile_c, compile_library
from support.standins import build_torch

START = "kernels('./libkernels.so')"
# Asks for a GPU, and goes on without one.
FALL_BACK = "print(ctypes.CDLL('./libkernels.so').fake_start())"
PROBE_AT_LOAD = """
    #include <dlfcn.h>
    __attribute__((constructor)) void probe(void) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW);
        int (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : 0;
        if (init) init(0);
    }
"""
STUB = "".join(f"int {name}(void) {{ return 34; }}\n" for name in ("cuInit", "cuDriverGetVersion"))
NO_DRIVER = {"LD_LIBRARY_PATH": None}


@pytest.fixture(autouse=True)
def program_with_kernels(rig):
    rig.library(fatbin("sm_90"))


def search_path(*libraries):
    return {"LD_LIBRARY_PATH": ":".join(str(library.parent) for library in libraries)}


def ids(traced):
    return [(finding["id"], finding["severity"]) for finding in traced.report["findings"]]


def test_the_machine_is_described(rig):
    traced = rig.script(START, machine=gpu_machine())
    assert traced.records["driver"][0]["kernel_version"] == "550.54.15"
    assert traced.records["driver"][0]["kind"] == "real"
    assert traced.records["gpu_host"][0]["device_nodes"] == ["/dev/nvidia0", "/dev/nvidiactl"]
    assert traced.faults == []


@NO_REAL_DRIVER
class TestMissing:
    def test_it_ends_the_run(self, rig):
        traced = rig.script(START, 1, env=NO_DRIVER, machine=NO_GPU)
        assert traced.faults == [("driver-missing", "error")]
        assert not any(load["harmless"] for load in traced.report["failed_loads"])

    @pytest.mark.parametrize(
        ("machine", "severity"),
        [(NO_GPU, "note"), (Machine(nodes=("nvidiactl",)), "note"), (gpu_machine(), "error")],
        ids=["no-gpu", "only-the-control-node", "gpu"],
    )
    def test_falling_back_is_an_error_only_beside_a_gpu(self, rig, machine, severity):
        traced = rig.script(FALL_BACK, env=NO_DRIVER, machine=machine)
        assert ids(traced) == [("driver-missing", severity)]

    @pytest.mark.parametrize("ending", ["pass", "{}[1]", "raise SystemExit(1)", "assert False"])
    def test_a_math_librarys_probe_is_no_request(self, rig, ending):
        compile_library(rig.folder / "libcublasLt.so.12", PROBE_AT_LOAD, "-ldl")
        script = f"ctypes.CDLL('./libcublasLt.so.12'); {ending}"
        traced = rig.script(script, int(ending != "pass"), env=NO_DRIVER, machine=gpu_machine())
        assert ids(traced) == [("driver-missing", "note")]

    def test_an_unrelated_exception_is_not_put_down_to_it(self, rig):
        assert rig.script(FALL_BACK + "; {}[1]", 1, env=NO_DRIVER, machine=NO_GPU).faults == []

    def test_a_program_that_is_linked_to_it(self, rig, fakes):
        traced = rig.trace(*rig.route("now", fakes.driver()), env=NO_DRIVER, machine=NO_GPU)
        assert traced.faults == [("driver-missing", "error")]

    def test_another_part_of_the_driver(self, rig):
        traced = rig.script("driver(); ctypes.CDLL('libnvidia-ml.so.1')", 1, machine=gpu_machine())
        assert traced.faults == [("driver-missing", "error")]
        assert "libnvidia-ml.so.1" in traced.finding("driver-missing")["title"]

    def test_only_the_short_name_fails(self, rig):
        options = {"env": {"HOME": rig.folder}, "machine": gpu_machine()}
        traced = rig.script("check(ctypes.CDLL('libcuda.so').cuInit(0))", 1, **options)
        assert traced.faults == [("driver-missing", "error")]
        assert rig.rerun_fixed(traced, traced.finding("driver-missing"), **options).returncode == 0

    def test_trying_the_short_name_first_is_healthy(self, rig):
        script = "try: ctypes.CDLL('libcuda.so')\nexcept OSError: driver()"
        assert ids(rig.script(script, machine=gpu_machine())) == []


class TestStub:
    @pytest.fixture
    def stub(self, rig):
        stub = compile_library(rig.folder / "stubs/libcuda.so", STUB, "-Wl,-soname,libcuda.so.1")
        stub.with_name("libcuda.so.1").symlink_to(stub.name)
        return stub

    def test_ahead_of_the_driver(self, rig, fakes, stub):
        options = {"env": search_path(stub, fakes.driver()), "machine": gpu_machine()}
        traced = rig.script("driver()", 1, **options)
        assert traced.faults == [("driver-stub", "error")]
        finding = traced.finding("driver-stub")
        assert finding["fix"] == f"export LD_LIBRARY_PATH={fakes.driver().parent}"
        assert rig.rerun_fixed(traced, finding, **options).returncode == 0

    def test_opened_by_the_short_name_it_answers_for_the_long_one(self, rig, fakes, stub):
        stub.with_name("libcuda.so.1").unlink()
        env = search_path(fakes.driver(), stub)
        traced = rig.script(
            "ctypes.CDLL('libcuda.so'); driver()", 1, env=env, machine=gpu_machine()
        )
        assert traced.faults == [("driver-stub", "error")]

    @NO_REAL_DRIVER
    def test_loaded_and_never_called(self, rig, stub):
        traced = rig.script("ctypes.CDLL('libcuda.so.1')", env=search_path(stub), machine=NO_GPU)
        assert traced.faults == [("driver-stub", "warning")]
        assert traced.finding("driver-stub")["fix"] == "unset LD_LIBRARY_PATH"

    def test_on_the_path_and_not_loaded_is_healthy(self, rig, fakes, stub):
        traced = rig.script(START, env=search_path(fakes.driver(), stub), machine=gpu_machine())
        assert ids(traced) == []


@NO_REAL_DRIVER
class TestWsl:
    @pytest.fixture
    def wsl(self, rig, fakes):
        upper = rig.folder / "upper"
        shutil.copytree(fakes.driver(12040, "551.61").parent, upper / "wsl/lib")
        setup = f"mount -t overlay none -o lowerdir={upper}:/usr/lib /usr/lib"
        machine = Machine(nodes=("dxg",), setup=setup)
        if rig.run("true", machine=machine).returncode != 0:
            pytest.skip("needs an overlay mount in a user namespace")
        return machine

    def test_the_driver_from_windows_is_healthy(self, rig, wsl):
        traced = rig.script(START, env={"LD_LIBRARY_PATH": "/usr/lib/wsl/lib"}, machine=wsl)
        assert (traced.records["driver"][0]["kind"], ids(traced)) == ("wsl", [])

    def test_a_linux_driver_is_not(self, rig, fakes, wsl):
        env = {
            "LD_LIBRARY_PATH": f"{fakes.driver().parent}:/usr/lib/wsl/lib",
            "FAKE_INIT_RESULT": 100,
        }
        traced = rig.script(START, 1, env=env, machine=wsl)
        assert traced.faults == [("driver-stub", "error")]
        assert traced.finding("driver-stub")["fix"] == "export LD_LIBRARY_PATH=/usr/lib/wsl/lib"

    def test_off_the_search_path(self, rig, wsl):
        traced = rig.script(START, 1, env=NO_DRIVER, machine=wsl)
        finding = traced.finding("driver-missing")
        assert rig.rerun_fixed(traced, finding, env=NO_DRIVER, machine=wsl).returncode == 0


class TestTooOld:
    def test_a_runtime_of_a_newer_major(self, rig):
        traced = rig.launch(fatbin("sm_90"), runtime="13.0", status=1, machine=gpu_machine())
        assert traced.faults == [("driver-too-old", "error")]
        finding = traced.finding("driver-too-old")
        assert "CUDA 13" in finding["title"] and "12.4" in finding["title"]
        assert "580" in finding["fix"]

    def test_one_that_is_loaded_and_has_not_been_called(self, rig):
        rig.library(fatbin("sm_90"), runtime="13.0")
        script = """
            ctypes.CDLL("./libkernels.so")
            ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(byref(ctypes.c_int()))
        """
        assert rig.script(script, machine=gpu_machine()).faults == [("driver-too-old", "warning")]

    def test_an_idle_newer_runtime_beside_one_that_works_is_healthy(self, rig, fakes):
        script = f"ctypes.CDLL({str(fakes.runtime('13.0'))!r}); {START}"
        assert rig.script(script, machine=gpu_machine()).faults == []

    @pytest.mark.parametrize(("cuda", "version"), [(12000, "525.60.13"), (13000, "580.65.06")])
    def test_an_older_minor_or_a_newer_driver_is_healthy(self, rig, fakes, cuda, version):
        env = search_path(fakes.driver(cuda, version))
        assert ids(rig.launch(fatbin("sm_90"), env=env, machine=gpu_machine(version))) == []

    def test_a_call_that_is_too_new(self, rig):
        traced = rig.launch(fatbin("sm_90"), status=1, env={"FAKE_LOAD_RESULT": 36})
        assert traced.faults == [("driver-too-old", "error")]

    def test_a_function_that_the_driver_lacks(self, rig, fakes):
        source = (
            "int cuTensorMapEncodeTiled(void); int use(void) { return cuTensorMapEncodeTiled(); }"
        )
        compile_library(rig.folder / "libattention.so", source, fakes.driver())
        traced = rig.script("ctypes.CDLL('./libattention.so')", 1, machine=gpu_machine())
        assert traced.faults == [("driver-too-old", "error")]


class TestKernelModule:
    @pytest.mark.parametrize("result", [803, 100, 999])
    def test_another_version(self, rig, result):
        env = {"FAKE_INIT_RESULT": result}
        traced = rig.script(START, 1, env=env, machine=gpu_machine("535.183.01"))
        assert traced.faults == [("driver-kernel-mismatch", "error")]
        assert "550.54.15 against 535.183.01" in traced.finding("driver-kernel-mismatch")["title"]

    @pytest.mark.parametrize(
        ("kernel", "result", "words"),
        [
            ("580.65.06", 803, "older than"),
            ("525.60.13", 803, "not support"),
            ("535.1", 804, "data"),
        ],
    )
    def test_compat_misused(self, rig, fakes, kernel, result, words):
        host = fakes.driver(12020, kernel)
        env = {**search_path(fakes.driver(compat=True), host), "FAKE_INIT_RESULT": result}
        traced = rig.script(START, 1, env=env, machine=gpu_machine(kernel))
        assert traced.faults == [("driver-compat-misused", "error")]
        finding = traced.finding("driver-compat-misused")
        assert words in finding["title"]
        assert finding["fix"] == f"export LD_LIBRARY_PATH={host.parent}"

    @pytest.mark.parametrize("script", [START, "ctypes.CDLL('libcuda.so.1')"], ids=["used", "idle"])
    def test_valid_compat_is_healthy(self, rig, fakes, script):
        env = search_path(fakes.driver(compat=True))
        traced = rig.script(script, env=env, machine=gpu_machine("535.183.01"))
        assert (traced.records["driver"][0]["kind"], ids(traced)) == ("compat", [])

    def test_the_kernel_modules_own_library_is_no_compat_copy(self, rig, fakes):
        copy = shutil.copytree(fakes.driver(compat=True).parent, rig.folder / "lib")
        traced = rig.script(START, env={"LD_LIBRARY_PATH": copy}, machine=gpu_machine())
        assert traced.records["driver"][0]["kind"] == "real"


class TestNoDevice:
    @pytest.mark.parametrize("visible", ["", "-1", "7"])
    def test_hidden_by_the_variable(self, rig, visible):
        options = {"env": {"CUDA_VISIBLE_DEVICES": visible}, "machine": gpu_machine()}
        traced = rig.script(START, 1, **options)
        assert traced.faults == [("no-device", "error")]
        assert rig.rerun_fixed(traced, traced.finding("no-device"), **options).returncode == 0

    def test_hidden_by_the_program_itself(self, rig):
        script = f"import os; os.environ['CUDA_VISIBLE_DEVICES'] = '7'; {FALL_BACK}"
        traced = rig.script(script, machine=gpu_machine())
        assert traced.faults == [("no-device", "error")]
        assert "unset" not in traced.finding("no-device")["fix"]

    def test_hidden_on_purpose_is_healthy(self, rig):
        traced = rig.script(FALL_BACK, env={"CUDA_VISIBLE_DEVICES": ""}, machine=gpu_machine())
        assert ids(traced) == [("no-device", "note")]

    def test_a_worker_kept_on_the_cpu_is_healthy(self, rig):
        worker = [str(word) for word in rig.python(FALL_BACK)]
        script = f"""
            import os, subprocess
            subprocess.run({worker}, env={{**os.environ, "CUDA_VISIBLE_DEVICES": ""}})
            {START}
        """
        traced = rig.script(script, machine=gpu_machine())
        assert (traced.report["driver"]["init_result"], ids(traced)) == (0, [])

    def test_no_gpu_and_no_need_of_one_is_healthy(self, rig):
        traced = rig.script(FALL_BACK, env={"FAKE_INIT_RESULT": 100}, machine=NO_GPU)
        assert ids(traced) == [("no-device", "note")]

    def test_a_slurm_job_that_asked_for_none(self, rig):
        env = {"FAKE_INIT_RESULT": 100, "SLURM_JOB_ID": 1}
        traced = rig.script(START, 1, env=env, machine=gpu_machine())
        assert "--gpus" in traced.finding("no-device")["fix"]

    @pytest.mark.parametrize("variable", ["SLURM_JOB_GPUS", "SLURM_STEP_GPUS"])
    def test_a_slurm_job_or_step_that_was_given_one(self, rig, variable):
        env = {"FAKE_INIT_RESULT": 100, "SLURM_JOB_ID": 1, variable: 0}
        traced = rig.script(START, 1, env=env, machine=gpu_machine())
        assert "--gpus" not in traced.finding("no-device")["fix"]

    def test_any_other_refusal(self, rig):
        traced = rig.script(FALL_BACK, env={"FAKE_INIT_RESULT": 802}, machine=gpu_machine())
        assert traced.faults == [("driver-init-failed", "error")]
        assert "fabricmanager" in traced.finding("driver-init-failed")["fix"]


class TestAskingTheMachine:
    @pytest.fixture
    def cpu_torch(self, rig):
        build_torch(rig.folder, cuda=None)
        return "import torch"

    def with_nvidia_smi(self, rig, source):
        program = compile_c(
            rig.folder / "bin/nvidia-smi", f"#include <stdio.h>\nint main() {{ {source} }}"
        )
        return {"PATH": f"{program.parent}:/usr/bin:/bin"}

    def test_nvidia_smi_names_the_gpu_that_a_fix_must_suit(self, rig, cpu_torch):
        env = self.with_nvidia_smi(rig, 'puts("8.6, NVIDIA A10, 24 GB");')
        (gpu,) = rig.script(cpu_torch, env=env, machine=gpu_machine()).report["gpus"]
        assert (gpu["name"], gpu["arch"]) == ("NVIDIA A10, 24 GB", "sm_86")

    def test_proc_gives_the_name_when_nvidia_smi_hangs(self, rig, cpu_torch):
        env = self.with_nvidia_smi(rig, "int pause(void); pause();")
        machine, folder = gpu_machine(), "/proc/driver/nvidia/gpus/0000:01:00.0"
        machine.setup = (
            f"mkdir -p {folder}; printf 'Model: \t Tesla T4\nIRQ: 1\n' > {folder}/information"
        )
        (gpu,) = rig.script(cpu_torch, env=env, machine=machine).report["gpus"]
        assert (gpu["name"], gpu["arch"]) == ("Tesla T4", None)

    def test_it_is_not_asked_when_the_driver_has_answered(self, rig):
        env = self.with_nvidia_smi(rig, 'fopen("asked", "w");')
        rig.script(START + "; {}[1]", 1, env=env, machine=gpu_machine())
        assert not (rig.folder / "asked").exists()
