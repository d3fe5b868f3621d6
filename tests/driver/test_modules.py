"""What became of each module, on the fake driver."""

import signal

import pytest

from driver.rig import AUDIT_MODES
from support.fatbins import cubin, entry, fatbin, ptx
from support.harness import compile_c, compile_library

SASS = fatbin("sm_80", "sm_90", "compute_90")
PTX_ONLY = fatbin("sm_80", "compute_70", "compute_80", "compute_100")
OTHER_GPU = fatbin("sm_80", "sm_86")
TOO_NEW = fatbin("sm_80", entry("compute_80", isa="9.2"))
PUBLIC_RUNTIMES = pytest.mark.parametrize("runtime", ["12.4", "13.0"])


@pytest.fixture(autouse=True)
def driver_for_every_runtime(rig, fakes):
    rig.env["LD_LIBRARY_PATH"] = fakes.driver(13000, "580.65.06").parent


@AUDIT_MODES
@PUBLIC_RUNTIMES
def test_sass(rig, runtime, flags):
    (code,) = rig.launch(SASS, runtime=runtime, flags=flags).report["gpu_code"]
    expected = {
        "owner": str(rig.folder / "libkernels.so"),
        "images": ["sm_80", "sm_90", "compute_90"],
        "chosen": "sm_90",
        "outcome": "sass",
        "result": 0,
        "observed": True,
    }
    assert expected.items() <= code.items()


@AUDIT_MODES
@PUBLIC_RUNTIMES
def test_jit_then_a_cache_hit(rig, runtime, flags):
    cold = rig.launch(PTX_ONLY, runtime=runtime, flags=flags).report["gpu_code"][0]
    assert (cold["outcome"], cold["chosen"], cold["observed"]) == ("jit", "compute_80", True)
    assert cold["milliseconds"] >= 20
    warm = rig.launch(PTX_ONLY, runtime=runtime, flags=flags).report["gpu_code"][0]
    assert (warm["outcome"], warm["chosen"], warm["observed"]) == ("jit_cached", "compute_80", True)


@pytest.mark.parametrize(
    ("runtime", "call"), [("12.4", "cuLibraryGetModule"), ("13.0", "cuLibraryGetKernel")]
)
@pytest.mark.parametrize(
    ("code", "result", "chosen"),
    [(OTHER_GPU, 209, None), (TOO_NEW, 222, "compute_80")],
    ids=["209", "222"],
)
def test_a_failure_comes_from_the_fetch(rig, runtime, call, code, result, chosen):
    module = rig.launch(code, runtime=runtime, status=1).module
    assert (module["outcome"], module["result"], module["failed_call"]) == ("failed", result, call)
    assert (module.get("chosen"), module["observed"]) == (chosen, True)


def test_forced_jit_even_when_the_program_sets_it_itself(rig):
    rig.library(SASS)
    script = """
        import os
        os.environ["CUDA_FORCE_PTX_JIT"] = "1"
        check(kernels("./libkernels.so").launch(0))
    """
    for outcome in "jit", "jit_cached":
        module = rig.script(script).module
        assert (module["outcome"], module["chosen"]) == (outcome, "compute_90")


def test_a_library_that_nothing_is_fetched_from_is_unused(rig):
    rig.write("code", OTHER_GPU)
    assert rig.script("load_library(driver(), read('code'))").outcomes == {"unused": 1}


@pytest.mark.parametrize(
    ("result", "outcome"), [(214, "sass"), (220, "sass"), (226, "sass"), (302, "failed")]
)
def test_a_fault_of_the_gpu_is_no_fault_of_the_module(rig, result, outcome):
    rig.write("code", SASS)
    script = f"assert load_module(driver(), read('code')) == {result}"
    assert rig.script(script, env={"FAKE_FETCH_RESULT": result}).outcomes == {outcome: 1}


def test_spare_room_in_a_list_of_kernels_is_not_read(rig):
    rig.write("first", SASS)
    rig.write("second", PTX_ONLY)
    script = """
        import os
        cuda, kernels = driver(), (c_void_p * 2)()
        check(cuda.cuLibraryEnumerateKernels(kernels, 2, load_library(cuda, read("first"))))
        kernels[1] = kernels[0]
        check(cuda.cuLibraryEnumerateKernels(kernels, 2, load_library(cuda, read("second"))))
        os.environ["FAKE_FETCH_RESULT"] = "209"
        assert cuda.cuKernelGetFunction(byref(c_void_p()), c_void_p(kernels[1])) == 209
    """
    assert [module["outcome"] for module in rig.script(script).modules] == ["failed", "jit"]


def test_a_missing_kernel_name_is_no_fault_of_the_module(rig):
    rig.write("code", SASS)
    traced = rig.script("assert load_module(driver(), read('code'), name=b'absent') == 500")
    assert traced.outcomes == {"sass": 1}


@pytest.mark.parametrize(
    "call", ["cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary"]
)
def test_each_format_through_each_call(rig, call):
    codes = [SASS, cubin("sm_90a"), cubin("sm_90a", cuda=(12, 4)), ptx("compute_75")]
    script = f"cuda = driver()\nfor code in {codes}: check(load_module(cuda, code, {call!r}))"
    seen = [
        (module["outcome"], module["chosen"], module["count"], "made_at_run_time" in module)
        for module in rig.script(script).modules
    ]
    assert seen == [
        ("sass", "sm_90", 1, False),
        ("sass", "sm_90a", 2, False),
        ("jit", "compute_75", 1, True),
    ]


def test_a_file_is_its_own_owner_even_once_deleted(rig):
    paths = [rig.write("a.cubin", cubin("sm_90")), rig.write("b.fatbin", PTX_ONLY)]
    script = """
        import os
        cuda = driver()
        check(load_module(cuda, b"a.cubin", "cuModuleLoad"))
        check(get_kernel(cuda, load_library(cuda, b"b.fatbin", "cuLibraryLoadFromFile")))
        assert load_module(cuda, b"c.cubin", "cuModuleLoad") == 301
        os.remove("a.cubin")
    """
    seen = [(module["owner"], module["outcome"]) for module in rig.script(script).modules]
    assert seen == [(str(paths[0]), "sass"), (str(paths[1]), "jit"), ("c.cubin", "failed")]


def test_a_cache_of_kernel_files_folds_into_its_caller(rig):
    for number in range(20):
        rig.write(f"{number}.cubin", cubin("sm_90"))
    script = "for n in range(20): check(load_module(driver(), b'%d.cubin' % n, 'cuModuleLoad'))"
    assert rig.script(script).module["count"] == 20


def test_linked_ptx_is_made_at_run_time(rig):
    script = f"""
        code, link = {ptx("compute_80")}, c_void_p()
        size = c_size_t(len(code))
        check(driver().cuLinkAddData_v2(byref(link), 1, code, size, None, 0, None, None))
    """
    module = rig.script(script).module
    assert (module["outcome"], module["made_at_run_time"]) == ("jit", True)


def test_separately_compiled_code_has_its_ptx_in_the_parts(rig):
    script = f"""
        import struct
        linked, part = map(ctypes.create_string_buffer, {[fatbin("sm_90"), PTX_ONLY]})
        parts = (c_void_p * 2)(ctypes.addressof(part), None)
        wrapper = struct.pack("IIPP", 0x466243B1, 2, *map(ctypes.addressof, (linked, parts)))
        check(load_module(driver(), wrapper))
    """
    images = rig.script(script).module["images"]
    assert images == ["sm_90", "compute_70", "compute_80", "compute_100"]


def test_each_gpu_of_a_mixed_machine_has_its_own_choice(rig):
    rig.library(fatbin("sm_80", "compute_80"))
    script = """
        import os
        library = kernels("./libkernels.so")
        for os.environ["FAKE_DEVICE"] in "01":
            check(library.launch(0))
    """
    modules = rig.script(script, env={"FAKE_GPUS": "86,90"}).modules
    assert [(m["gpu"], m["outcome"]) for m in modules] == [("sm_86", "sass"), ("sm_90", "jit")]


THREADS = """
    import threading
    def work(number):
        for n in 0, 1, 2, 3 + number:
            library.launch(n)
    threads = [threading.Thread(target=work, args=[number]) for number in range(16)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
"""
DISTINCT_PTX = [fatbin(entry("compute_80", payload=b"%d" % number)) for number in range(16)]


@AUDIT_MODES
def test_many_threads(rig, flags):
    rig.library(SASS, OTHER_GPU, TOO_NEW, *DISTINCT_PTX)
    script = "\n    library = kernels('./libkernels.so')" + THREADS
    for outcome in "jit", "jit_cached":
        traced = rig.script(script, flags=flags)
        assert traced.outcomes == {"sass": 16, "failed": 32, outcome: 16}
        failures = {m["result"]: m["count"] for m in traced.modules if m["outcome"] == "failed"}
        assert failures == {209: 16, 222: 16}
        assert all(module["observed"] for module in traced.modules)


@AUDIT_MODES
def test_children_forked_while_threads_load(rig, flags):
    rig.library(SASS, OTHER_GPU, TOO_NEW, PTX_ONLY)
    script = """
        import os, threading
        library = kernels("./libkernels.so")
        check(library.launch(3))
        stop = threading.Event()
        def keep_loading():
            while not stop.is_set():
                library.launch(0)
        thread = threading.Thread(target=keep_loading)
        thread.start()
        for _ in range(8):
            if os.fork() == 0:
                os._exit([library.launch(n) for n in range(4)] != [0, 209, 222, 0])
            assert os.wait()[1] == 0
        stop.set()
        thread.join()
    """
    traced = rig.script(script, flags=flags)
    children = [process["id"] for process in traced.records["processes"] if process.get("forked")]
    assert len(children) == 8
    for child in children:
        seen = [(m["outcome"], m["result"]) for m in traced.modules if m["process"] == child]
        assert seen == [("sass", 0), ("failed", 209), ("failed", 222), ("jit_cached", 0)]


def test_a_compile_between_calls_is_inferred(rig):
    traced = rig.launch(SASS, PTX_ONLY, env={"FAKE_LATE_JIT": 1})
    assert [(m["outcome"], "observed" in m) for m in traced.modules] == [
        ("sass", True),
        ("jit", False),
    ]


def test_without_the_compilers_entry_point_the_time_decides(rig, fakes):
    env = {"LD_LIBRARY_PATH": fakes.driver_with_inline_jit().parent}
    module = rig.launch(PTX_ONLY, env=env).module
    assert (module["outcome"], "observed" in module) == ("jit", False)


def test_a_slow_cache_hit_that_never_opens_the_compiler_is_no_compile(rig):
    for outcome in "jit", "jit_cached":
        module = rig.launch(PTX_ONLY, env={"FAKE_LAZY_COMPILER": 1}).module
        assert (module["outcome"], module["observed"]) == (outcome, True)


def test_a_cache_hit_beside_a_compiler_that_is_not_hooked_is_only_inferred(rig):
    rig.launch(PTX_ONLY)
    env = {"FAKE_LAZY_COMPILER": 1}
    compile_library(rig.folder / "libnvidia-gpucomp.so.1")
    script = "ctypes.CDLL('./libnvidia-gpucomp.so.1'); check(kernels('./libkernels.so').launch(0))"
    assert "observed" not in rig.script(script, env=env).module


def test_a_job_killed_in_a_compile_says_where_it_was(rig):
    module = rig.launch(PTX_ONLY, env={"FAKE_KILLED_IN_COMPILE": 1}, status=-signal.SIGKILL).module
    assert (module["outcome"], module["owner"]) == ("jit", str(rig.folder / "libkernels.so"))
    assert "result" not in module


class TestRuntimesThatLoadInPrivate:
    @AUDIT_MODES
    def test_sass_is_predicted(self, rig, flags):
        (code,) = rig.launch(SASS, runtime="11.8", flags=flags).report["gpu_code"]
        assert code["owner"] == str(rig.folder / "libkernels.so")
        assert (code["outcome"], code["observed"], code["result"]) == ("sass", False, None)

    def test_jit_then_a_cache_hit(self, rig):
        cold = rig.launch(PTX_ONLY, SASS, runtime="11.8").modules[0]
        assert (cold["outcome"], cold["chosen"]) == ("jit", "compute_80")
        assert cold["duration_ns"] >= 20e6
        assert rig.launch(PTX_ONLY, runtime="11.8").outcomes == {"jit_cached": 1}

    @AUDIT_MODES
    @pytest.mark.parametrize(
        ("code", "id"), [(OTHER_GPU, "no-kernel-image"), (TOO_NEW, "ptx-too-new")], ids=[209, 222]
    )
    def test_a_failure_is_predicted_from_the_exception(self, rig, code, id, flags):
        traced = rig.launch(code, runtime="11.8", status=1, flags=flags)
        assert traced.module["unsuited"] and traced.outcomes == {"unused": 1}
        assert [(row["outcome"], row["observed"]) for row in traced.report["gpu_code"]] == [
            ("failed", False)
        ]
        assert traced.faults == [(id, "error")]
        assert "libkernels.so" in traced.finding(id)["title"]

    def test_a_file_with_nothing_for_the_gpu_is_blamed_before_one_with_a_gap(self, rig):
        rig.library(SASS, OTHER_GPU, runtime="11.8", name="libgap.so")
        rig.library(OTHER_GPU, runtime="11.8", name="libnone.so")
        script = """
            gap, none = ctypes.CDLL("./libgap.so"), kernels("./libnone.so")
            check(gap.launch(0) or none.launch(0))
        """
        rows = rig.script(script, 1).report["gpu_code"]
        failed = [row["owner"] for row in rows if row["outcome"] == "failed"]
        assert failed == [str(rig.folder / "libnone.so")]

    def test_several_suspects_are_one_finding(self, rig):
        for name in "liba.so", "libb.so":
            rig.library(OTHER_GPU, runtime="11.8", name=name)
        traced = rig.script("ctypes.CDLL('./liba.so'); check(kernels('./libb.so').launch(0))", 1)
        assert [row["outcome"] for row in traced.report["gpu_code"]] == ["failed", "failed"]
        assert traced.faults == [("no-kernel-image", "error")]

    @pytest.mark.parametrize(
        ("ending", "status"), [("pass", 0), ("{}[1]", 1), ("raise SystemExit(3)", 3)]
    )
    def test_a_fatbin_that_was_not_needed_is_unused(self, rig, ending, status):
        rig.library(OTHER_GPU, runtime="11.8")
        traced = rig.script(f"kernels('./libkernels.so'); {ending}", status)
        assert (traced.outcomes, traced.faults) == ({"unused": 1}, [])

    def test_a_failed_c_program_is_predicted_too(self, rig, fakes):
        library = rig.library(OTHER_GPU, runtime="11.8")
        source = """
            int fake_start(void), launch(int);
            int main(void) { return fake_start() || launch(0); }
        """
        cudart = fakes.runtime("11.8")
        rpath = f"-Wl,-rpath,$ORIGIN:{cudart.parent}"
        traced = rig.trace(compile_c(rig.folder / "program", source, library, cudart, rpath))
        assert traced.faults == [("no-kernel-image", "error")]
