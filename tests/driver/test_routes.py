"""Every way of reaching the driver is seen, and none behaves differently for it."""

import errno

import pytest

from driver.rig import AUDIT_MODES, ROUTES
from support.fatbins import fatbin
from support.harness import compile_c, compile_library

LOOK_UP = """
    cuda = ctypes.CDLL("libcuda.so.1")
    def look_up(name, version=12000, flags=0):
        found, status = c_void_p(), ctypes.c_int(-1)
        cuda.cuGetProcAddress_v2(name, byref(found), version, c_size_t(flags), byref(status))
        return found.value, status.value
    def home(address):
        lines = [line.split() for line in open("/proc/self/maps")]
        spans = [([int(end, 16) for end in line[0].split("-")], line[-1]) for line in lines]
        return next(path for (start, end), path in spans if start <= address < end).split("/")[-1]
"""


@AUDIT_MODES
@pytest.mark.parametrize("route", ROUTES)
def test_each_route_is_seen_and_keeps_errno(rig, fakes, route, flags):
    command = rig.route(route, fakes.driver())
    traced = rig.compare(*command, flags=flags, env={"FAKE_GPUS": "90,90"})
    assert traced.process.stdout == f"result 0 errno {errno.EDOM}\n"
    expected = {
        "path": str(fakes.driver()),
        "version": "550.54.15",
        "cuda_version": "12.4",
        "init_result": 0,
    }
    assert expected.items() <= traced.report["driver"].items()
    gpus = [(gpu["name"], gpu["arch"]) for gpu in traced.report["gpus"]]
    assert gpus == [("Fake GPU 90", "sm_90")] * 2
    assert traced.records["driver"][0]["init_caller"] == str(command[0])


@AUDIT_MODES
@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_a_dlopened_library_that_links_the_driver_is_seen(rig, fakes, binding, flags):
    source = "int cuInit(unsigned); __attribute__((constructor)) void start(void) { cuInit(0); }"
    compile_library(rig.folder / "libuser.so", source, fakes.driver(), f"-Wl,-z,{binding}")
    opener = '#include <dlfcn.h>\nint main(void) { return !dlopen("./libuser.so", RTLD_LAZY); }'
    traced = rig.trace(compile_c(rig.folder / "program", opener, "-ldl"), flags=flags)
    assert traced.report["driver"]["init_result"] == 0


def test_the_tracer_does_not_start_a_driver_that_the_program_did_not(rig):
    # The fake aborts at any question that needs cuInit.
    traced = rig.script(LOOK_UP + "    look_up(b'cuInit')")
    assert traced.report["driver"]["cuda_version"] == "12.4"
    assert traced.report["driver"]["init_result"] is None


def test_a_driver_that_is_never_called_is_still_reported(rig):
    driver = rig.script("ctypes.CDLL('libcuda.so.1')").report["driver"]
    assert (driver["version"], driver["cuda_version"]) == ("550.54.15", None)


@AUDIT_MODES
def test_launches_and_misses_come_back_untouched(rig, flags):
    script = """
    exported = ctypes.cast(cuda.cuLaunchKernel, c_void_p).value
    print(home(look_up(b"cuLaunchKernel")[0]), home(exported))
    print(look_up(b"cuModuleLoadFatBinary"), hasattr(cuda, "cuLinkComplete"))
    """
    output = rig.script(LOOK_UP + script, flags=flags).process.stdout
    assert output == "libcuda.so.1 libcuda.so.1\n(None, 1) False\n"


@AUDIT_MODES
def test_one_function_has_one_address_on_every_route(rig, flags):
    script = """
    assert look_up(b"cuInit")[0] == ctypes.cast(cuda.cuInit, c_void_p).value
    print(home(look_up(b"cuInit")[0]))
    """
    assert rig.script(LOOK_UP + script, flags=flags).process.stdout == "cudatrace-preload.so\n"


def test_forms_of_one_name_keep_their_own_targets(rig):
    script = """
    forms = [look_up(b"cuInit", flags=flags)[0] for flags in (0, 2)]
    print([ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint)(form)(0) for form in forms * 2])
    """
    traced = rig.script(LOOK_UP + script)
    assert traced.process.stdout == "[0, 600, 0, 600]\n"
    assert traced.records["other_drivers"][0]["init_result"] == 600


def test_a_form_newer_than_the_hooks_is_left_alone(rig):
    script = (
        "    print([home(look_up(name, 99000)[0]) for name in (b'cuInit', b'cuModuleLoadData')])"
    )
    output = rig.script(LOOK_UP + script).process.stdout
    assert output == "['libcuda.so.1', 'cudatrace-preload.so']\n"


@AUDIT_MODES
def test_two_drivers_keep_their_own_targets(rig, fakes, flags):
    paths = [str(fakes.driver()), str(fakes.driver(13000, "580.65.06"))]
    script = f"""
        drivers, version = [ctypes.CDLL(path) for path in {paths}], ctypes.c_int()
        for cuda in drivers * 2:
            cuda.cuDriverGetVersion(byref(version))
            print(version.value, cuda.cuInit(0))
    """
    traced = rig.script(script, flags=flags)
    assert traced.process.stdout == "12040 0\n13000 0\n" * 2
    drivers = traced.records["driver"] + traced.records["other_drivers"]
    assert [(d["path"], d["cuda_version"]) for d in drivers] == [
        (paths[0], "12.4"),
        (paths[1], "13.0"),
    ]


def test_more_drivers_than_slots_still_work_and_the_trace_says_so(rig):
    for number in range(9):
        source = f"int cuInit(unsigned flags) {{ return {number}; }}"
        compile_library(rig.folder / str(number) / "libcuda.so.1", source)
    script = "print([ctypes.CDLL(f'./{n}/libcuda.so.1').cuInit(0) for n in range(9)])"
    traced = rig.script(script)
    assert traced.process.stdout == f"{list(range(9))}\n"
    assert traced.report["complete"] is False


@AUDIT_MODES
@pytest.mark.parametrize("name", ["libshim.so", "libcuda.so.1.1"])
@pytest.mark.parametrize("optimization", ["-O0", "-O2"], ids=["call", "jump"])
def test_a_shim_that_forwards_a_load_does_not_count_twice(rig, name, optimization, flags):
    shim = """
        #include <dlfcn.h>
        int cuModuleLoadData(void *module, void *data) {
            int (*real)(void *, void *) = dlsym(dlopen("libcuda.so.1", 2), "cuModuleLoadData");
            return real(module, data);
        }
    """
    compile_library(rig.folder / name, shim, optimization, "-ldl")
    rig.write("code", fatbin("compute_80"))
    script = f"""
        driver()
        for _ in range(3):
            check(ctypes.CDLL("./{name}").cuModuleLoadData(byref(c_void_p()), read("code")))
    """
    assert rig.script(script, flags=flags).outcomes == {"jit": 1, "jit_cached": 2}


@AUDIT_MODES
def test_no_driver_name_appears_where_there_is_no_driver(rig, flags):
    source = """
        #include <dlfcn.h>
        __attribute__((weak)) int cuInit(unsigned);
        int main(void) { return cuInit || dlsym(RTLD_DEFAULT, "cuInit"); }
    """
    traced = rig.trace(compile_c(rig.folder / "program", source, "-fPIC", "-ldl"), flags=flags)
    assert traced.process.returncode == 0
    assert traced.report["driver"] is None
