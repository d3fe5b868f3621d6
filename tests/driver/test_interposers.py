"""Libraries that patch or wrap the driver's functions work as they do untraced."""

import platform
import sys

import pytest

from driver.rig import AUDIT_MODES, CUDA_INCLUDE, FAKE, NO_GPU
from lab import library
from lab.recipes import Wheels
from lab.store import built
from support.fatbins import fatbin
from support.harness import compile_library

X86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it writes x86-64 code")

HELPERS = """
    def address(function):
        return ctypes.cast(function, c_void_p)
    def look_up(library, name):
        found = c_void_p()
        library.cuGetProcAddress_v2(name, byref(found), 12000, c_size_t(0), None)
        return found
    def call(function, *arguments):
        signature = ctypes.CFUNCTYPE(ctypes.c_int, *[c_void_p] * len(arguments))
        return signature(function.value)(*arguments)
"""
PATCHER = """
    patcher, cuda = ctypes.CDLL("./libpatcher.so"), ctypes.CDLL("libcuda.so.1")
    calls = ctypes.c_int.in_dll(patcher, "patched_calls")
"""


@pytest.fixture
def patcher(rig):
    compile_library(rig.folder / "libpatcher.so", FAKE / "patchers.c", "-ldl")


@X86_64
@AUDIT_MODES
@pytest.mark.parametrize("way", ["moving", "restoring"])
def test_a_patched_function_catches_the_calls_of_every_route(rig, fakes, patcher, way, flags):
    driver = rig.folder / "patchable" / "libcuda.so.1"
    options = ["-fpatchable-function-entry=16", "-Wl,-Bsymbolic", "-isystem", CUDA_INCLUDE, "-ldl"]
    compile_library(driver, FAKE / "libcuda.c", *options)
    source = "int cuInit(unsigned); int start(void) { return cuInit(0); }"
    compile_library(rig.folder / "libuser.so", source, driver)
    script = f"""
    print(patcher.patch_by_{way}(address(cuda.cuInit)))
    print(cuda.cuInit(0), call(look_up(cuda, b"cuInit"), 0), ctypes.CDLL("./libuser.so").start())
    print(calls.value)
    """
    command = rig.python(HELPERS + PATCHER + script)
    traced = rig.compare(*command, flags=flags, env={"LD_LIBRARY_PATH": driver.parent})
    assert traced.process.stdout == "0\n0 0 0\n3\n"
    assert traced.report["driver"]["init_result"] == 0


@X86_64
@AUDIT_MODES
def test_a_patched_dlopen_catches_the_calls(rig, patcher, flags):
    script = """
    patcher.patch_by_restoring(address(ctypes.CDLL(None).dlopen))
    ctypes.CDLL("libm.so.6")
    print(calls.value)
    """
    assert rig.compare(*rig.python(HELPERS + PATCHER + script), flags=flags).process.stdout == "1\n"


@X86_64
@AUDIT_MODES
@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_a_rewritten_slot_stays_rewritten(rig, fakes, patcher, binding, flags):
    source = "int cuInit(unsigned); int start(void) { return cuInit(0); }"
    compile_library(rig.folder / "libuser.so", source, fakes.driver(), f"-Wl,-z,{binding}")
    script = """
    user = ctypes.CDLL("./libuser.so")
    print(patcher.patch_slot(c_void_p(user._handle), b"cuInit"), user.start())
    import _json, _struct
    print(user.start(), calls.value)
    """
    traced = rig.compare(*rig.python(HELPERS + PATCHER + script), flags=flags)
    assert traced.process.stdout == "0 0\n0 2\n"
    assert traced.report["driver"]["init_result"] == 0


@AUDIT_MODES
def test_dladdr_finds_the_driver_behind_a_hook(rig, fakes, flags):
    script = """
    libc, cuda, place = ctypes.CDLL(None), ctypes.CDLL("libcuda.so.1"), (ctypes.c_char_p * 4)()
    libc.dladdr(address(cuda.cuInit), place)
    print(place[0].decode(), place[2].decode())
    libc.dladdr1(look_up(cuda, b"cuModuleLoadData"), place, byref(c_void_p()), 2)
    print(place[2].decode())
    libc.dladdr(address(libc.execve), place)
    print(place[0].split(b"/")[-1].decode())
    """
    traced = rig.compare(*rig.python(HELPERS + script), flags=flags)
    assert traced.process.stdout == f"{fakes.driver()} cuInit\ncuModuleLoadData\nlibc.so.6\n"


@AUDIT_MODES
def test_a_global_is_watched_only_through_a_lookup(rig, flags):
    """What the loader gives is the driver's own code, for a memory tracker to patch."""
    rig.write("code", fatbin("sm_80"))
    script = """
    cuda = driver()
    print(ctypes.string_at(address(cuda.cuLibraryGetGlobal), 16))
    code = load_library(cuda, read("code"))
    print(call(look_up(cuda, b"cuLibraryGetGlobal"), byref(c_void_p()), None, code, b"table"))
    """
    traced = rig.compare(*rig.python(HELPERS + script), flags=flags)
    assert (traced.module["outcome"], traced.module["result"]) == ("failed", 209)


@AUDIT_MODES
@pytest.mark.parametrize("kind", ["names", "dlsym"])
@pytest.mark.parametrize("order", ["$0:$LD_PRELOAD", "$LD_PRELOAD:$0", "$0"])
def test_a_preloaded_shim_stays_in_front_of_the_driver(rig, kind, order, flags):
    options = ["-DSHIM_DLSYM"] * (kind == "dlsym")
    shim = compile_library(rig.folder / "libshim.so", FAKE / "shim.c", *options, "-ldl")
    rig.write("code", fatbin("compute_80"))
    script = f"""
    shim, cuda = ctypes.CDLL(None), ctypes.CDLL({None if kind == "names" else "libcuda.so.1"!r})
    print(shim.shim_owns(b"cuInit", address(cuda.cuInit)), flush=True)
    check(cuda.cuInit(0))
    load = look_up(cuda, b"cuModuleLoadData")
    print(shim.shim_owns(b"cuModuleLoadData", load), flush=True)
    check(call(load, byref(c_void_p()), read("code")))
    """
    command = ["sh", "-c", f'LD_PRELOAD={order} exec "$@"', shim, *rig.python(HELPERS + script)]
    traced = rig.compare(*command, flags=flags, env={"CUDA_CACHE_DISABLE": 1})
    assert traced.process.stdout == "1\nshim: cuInit, in front: 1\n1\nshim: cuModuleLoadData\n"
    if not flags:
        assert (traced.report["driver"]["init_result"], traced.outcomes) == (0, {"jit": 1})


def on_the_real_driver(*folders, **variables):
    path = ":".join(map(str, [library("cuda-compat-12.9", "libcuda.so.1").parent, *folders]))
    return {"env": {"LD_LIBRARY_PATH": path, **variables}, "machine": NO_GPU}


@pytest.mark.lab
@AUDIT_MODES
@pytest.mark.parametrize("mode", ["bistro", "reloc"])
def test_ucx_installs_its_memory_hooks(rig, mode, flags):
    ucx = built("ucx-1.22", Wheels("libucx-cu12==1.22.0"))
    script = f"""
        ucs = ctypes.CDLL("{ucx}/libucx/lib/libucs.so.0", ctypes.RTLD_GLOBAL)
        handler = ctypes.CFUNCTYPE(None, ctypes.c_int, c_void_p, c_void_p)(lambda *_: None)
        device_memory_events = 3 << 20
        status = ucs.ucm_set_event_handler(device_memory_events, 0, handler, None)
        print(ctypes.c_int8(status).value)
        print("libucm_cuda" in open("/proc/self/maps").read())
    """
    options = on_the_real_driver(UCX_MEM_CUDA_HOOK_MODE=mode)
    assert rig.compare(*rig.python(script), flags=flags, **options).process.stdout == "0\nTrue\n"


@pytest.mark.lab
@AUDIT_MODES
def test_torch_memory_saver_forwards_an_allocation(rig, flags):
    saver = built("torch-memory-saver-0.0.8", Wheels("torch_memory_saver==0.0.8"))
    (preload,) = saver.glob("*.so")
    script = """
        ctypes.CDLL("libcudart.so.12", ctypes.RTLD_GLOBAL)
        print(ctypes.CDLL(None).cudaMalloc(byref(c_void_p()), c_size_t(1)))
    """
    options = on_the_real_driver(library("cudart-12.4", "libcudart.so.12").parent)
    command = ["sh", "-c", 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$@"', preload, *rig.python(script)]
    traced = rig.compare(*command, flags=flags, **options)
    assert (traced.process.stdout, traced.report["driver"]["init_result"]) == ("100\n", 100)


@pytest.mark.lab
@AUDIT_MODES
def test_memray_follows_a_library_that_is_loaded_later(rig, flags):
    """It rewrites every library's slots for malloc and dlopen."""
    memray = built(
        "memray-1.15", Wheels("memray==1.15.0 rich==13.9.4 jinja2==3.1.6 markupsafe==3.0.2")
    )
    source = "void *malloc(unsigned long); void *take(void) { return malloc(1234567); }"
    compile_library(rig.folder / "libtaker.so", source)
    script = """if True:
        import ctypes, memray, tempfile
        path = tempfile.mktemp(dir=".")
        with memray.Tracker(path):
            ctypes.CDLL("./libtaker.so").take()
            ctypes.CDLL("libcuda.so.1").cuInit(0)
        records = memray.FileReader(path).get_allocation_records()
        print(1234567 in [record.size for record in records])
    """
    traced = rig.compare(sys.executable, "-c", script, flags=flags, env={"PYTHONPATH": memray})
    assert (traced.process.stdout, traced.report["driver"]["init_result"]) == ("True\n", 0)
