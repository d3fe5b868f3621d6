"""Bad images and endless repeats cost the traced program nothing."""

import pytest

from support.fatbins import cubin, entry, fatbin, ptx
from support.harness import compile_c, report

# Each image ends at an unmapped page. The driver is told not to read it, so only the tracer does.
AT_A_GUARD_PAGE = """
    import mmap, random, struct
    cuda, page = driver(), mmap.PAGESIZE
    memory = mmap.mmap(-1, 2 * page)
    base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    assert ctypes.CDLL(None).mprotect(c_void_p(base + page), c_size_t(page), 0) == 0
    def load_at(address):
        assert cuda.cuModuleLoadData(byref(c_void_p()), c_void_p(address)) == 200
    def load(data):
        memory[page - len(data) : page] = data
        load_at(base + page - len(data))
"""
UNREAD = {"FAKE_LOAD_RESULT": 200}
SAMPLES = {
    "fatbin": fatbin("sm_80", "compute_80", entry("sm_90a", compression="zstd")),
    "cubin": cubin("sm_90a"),
    "ptx": ptx("compute_90a"),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_cut_and_corrupt_images(rig, kind):
    script = f"""
    whole, generator = {SAMPLES[kind]}, random.Random(1)
    for size in range(len(whole) + 1):
        load(whole[:size])
    for _ in range(1000):
        data = bytearray(whole)
        for _ in range(generator.randint(1, 8)):
            data[generator.randrange(len(data))] = generator.choice([0, 1, 0x7F, 0x80, 0xFF])
        load(data)
    """
    traced = rig.script(AT_A_GUARD_PAGE + script, env=UNREAD)
    assert traced.outcomes == {"failed": len(SAMPLES[kind]) + 1 + 1000}
    assert any(image.endswith("90a") for m in traced.modules for image in m.get("images", []))
    assert report(traced.path)["complete"]


def test_wild_pointers(rig):
    script = """
    wild = [0, 1, base + page, 2**63, 2**64 - 1]
    for address in wild:
        load_at(address)
        for version in 1, 2:
            load(struct.pack("IIQQ", 0x466243B1, version, address, address))
    load(struct.pack("IHHQ", 0xBA55ED50, 1, 16, 2**64 - 1))
    """
    assert rig.script(AT_A_GUARD_PAGE + script, env=UNREAD).outcomes == {"failed": 16}


def test_more_images_than_a_record_holds(rig):
    rig.write("code", fatbin("sm_90", *(f"sm_{number}" for number in range(100, 200))))
    module = rig.script("check(load_module(driver(), read('code')))").module
    assert (module["outcome"], len(module["images"])) == ("sass", 64)


def test_a_process_with_no_descriptor_left_still_loads(rig):
    script = f"""
        import resource
        cuda = driver()
        cuda.cuModuleLoadData, cuda.cuModuleGetFunction
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
        check(load_module(cuda, {fatbin("sm_90")}))
    """
    assert rig.script(script).report["complete"] is False


REPEATS = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/stat.h>
    int cuInit(unsigned), cuDriverGetVersion(int *), cuModuleUnload(void *);
    int cuModuleLoadData(void **, const void *), cuModuleGetFunction(void **, void *, const char *);
    int main(int count, char **arguments) {
        static const char good[] = {GOOD}, bad[] = {BAD};
        void *module, *function;
        for (int round = 0, version; round < atoi(arguments[1]); round++)
            if (cuInit(0) || cuDriverGetVersion(&version) || cuModuleLoadData(&module, good) ||
                cuModuleGetFunction(&function, module, "kernel") ||
                cuModuleGetFunction(&function, module, "absent") != 500 || cuModuleUnload(module) ||
                cuModuleLoadData(&module, bad) != 209 || cuModuleUnload(module))
                return 1;
        char path[4096];
        struct stat records;
        snprintf(path, sizeof path, "%s/records", getenv("CUDATRACE_RECORDS"));
        return stat(path, &records) || printf("%ld", records.st_size) < 0;
    }
"""


def test_repeats_stop_adding_records(rig, fakes):
    source = REPEATS.replace("GOOD", str(list(fatbin("sm_90")))[1:-1])
    source = source.replace("BAD", str(list(fatbin("sm_80")))[1:-1])
    program = compile_c(rig.folder / "program", source, fakes.driver(), "-ldl")
    few, many = (rig.trace(program, n, env={"FAKE_LAZY_COMPILER": 1}) for n in ("02000", "20000"))
    assert int(few.process.stdout) == int(many.process.stdout)
    assert many.outcomes["sass"] == 1024
    assert many.report["complete"]


def test_a_repeated_fetch_and_a_launch_make_no_system_call(rig, fakes):
    # In seccomp's strict mode, anything but read, write and exit is fatal.
    source = """
        #include <sys/prctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int cuInit(), cuLibraryLoadData(), cuLibraryGetKernel(), cuKernelGetFunction();
        int cuDriverGetVersion(), cuLaunchKernel();
        int main(void) {
            void *library, *kernel, *function;
            int version, failed = cuInit(0) || cuLibraryLoadData(&library, CODE, 0, 0, 0, 0, 0, 0);
            for (int round = 0; round < 1000; round++) {
                if (round == 1 && prctl(PR_SET_SECCOMP, 1) != 0)
                    return 77;
                failed |= cuDriverGetVersion(&version) ||
                          cuLibraryGetKernel(&kernel, library, "kernel") ||
                          cuKernelGetFunction(&function, kernel) || cuLaunchKernel(function);
            }
            syscall(SYS_exit, failed);
        }
    """
    code = '"' + "".join(f"\\x{byte:02x}" for byte in fatbin("sm_90")) + '"'
    program = compile_c(
        rig.folder / "program", source, f"-DCODE={code}", "-std=gnu11", fakes.driver()
    )
    if rig.run(program).returncode == 77:
        pytest.skip("seccomp's strict mode is not available")
    traced = rig.trace(program)
    assert (traced.process.returncode, traced.outcomes) == (0, {"sass": 1})
