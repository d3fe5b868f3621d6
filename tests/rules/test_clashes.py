"""Libraries that each work alone, and not in one process."""

import pytest

from support.cuda_libraries import library, loading, runpath
from support.environments import write
from support.harness import compile_c, compile_library

ENGINE = "int engine_version(void) {{ return {}; }}\n"
STARTS = """
    #include <signal.h>
    __attribute__((constructor)) static void start(void) { if (%s) raise(SIGSEGV); }"""
CHECKS_ENGINE = STARTS % "engine_version() != 2"


def install(env, name, source, *flags, mode="RTLD_LOCAL", before="", **options):
    """A package that opens its one library when it is imported."""
    path = compile_library(env.site / name / f"lib{name}.so", source, *flags, **options)
    opening = f"ctypes.CDLL({str(path)!r}, ctypes.{mode})"
    write(path.parent / "__init__.py", f"import ctypes\n{before.format(path=path)}\n{opening}\n")
    env.record(name, "1.0", [path.parent])
    return path


class TestCapturedSymbols:
    @pytest.mark.parametrize("flags", [[], ["--no-audit"]])
    @pytest.mark.parametrize("before", ["", "ctypes.CDLL('{path}')"], ids=["opened", "promoted"])
    def test_both_packages_are_named_and_the_other_order_works(self, env, diagnose, before, flags):
        install(env, "flow", ENGINE.format(1), mode="RTLD_GLOBAL", before=before)
        install(env, "kernels", ENGINE.format(2) + CHECKS_ENGINE)
        found = diagnose(env.python, "import flow, kernels", flags=flags)
        assert found.faults == [("symbols-captured", "error")]
        assert found.title == "kernels 1.0 crashes when it is loaded after flow 1.0."
        assert "`import kernels` at the top" in found.fix and "engine_version" in found.text
        assert diagnose(env.python, "import kernels, flow").findings == []

    def test_the_copies_may_be_dependencies(self, env, diagnose):
        old = compile_library(env.site / "flow/libengine.so.1", ENGINE.format(1))
        new = compile_library(env.site / "kernels/libengine.so.2", ENGINE.format(2))
        install(env, "flow", "", old, runpath(old), mode="RTLD_GLOBAL")
        install(env, "kernels", "int engine_version(void);" + CHECKS_ENGINE, new, runpath(new))
        assert diagnose(env.python, "import flow, kernels").faults == [
            ("symbols-captured", "error")
        ]

    @pytest.mark.parametrize(
        ("mode", "flags"), [("RTLD_LOCAL", []), ("RTLD_GLOBAL", ["-Wl,-Bsymbolic"])]
    )
    def test_a_library_that_kept_its_own_code_crashed_by_itself(self, env, diagnose, mode, flags):
        install(env, "flow", ENGINE.format(1), mode=mode)
        install(env, "kernels", ENGINE.format(2) + STARTS % "engine_version() == 2", *flags)
        assert diagnose(env.python, "import flow, kernels").faults == [("package-failed", "error")]

    def test_a_later_crash_makes_it_only_a_note(self, env, diagnose):
        install(env, "flow", ENGINE.format(1), mode="RTLD_GLOBAL")
        install(env, "kernels", ENGINE.format(2) + STARTS % "engine_version() == 0")
        found = diagnose(env.python, "import ctypes, flow, kernels\nctypes.string_at(8)")
        assert (found.faults, found.notes) == ([], ["symbols-captured"])


def test_a_cxx_runtime_that_is_linked_in_and_exported(env, diagnose):
    source = """
        #include <sstream>
        #include <locale>
        static int go = (std::ostringstream() << 1.5,
                         std::use_facet<std::collate<char>>({}).hash("", ""));"""
    for name, flags in ("shared", []), ("carrier", ["-static-libstdc++"]):
        install(env, name, source, *flags, compiler="g++", language="c++")
    for order in "shared, carrier", "carrier, shared":
        found = diagnose(env.python, f"import {order}")
        assert found.faults == [("symbols-captured", "error")]
        assert found.title.startswith("carrier 1.0 has a C++ runtime of its own")
        assert found.run_after_fix().returncode == 0
    assert diagnose(env.python, "import os, carrier\nos.abort()").findings == []


# Starts as LLVM's does: at its first use, with a look for optional libraries and then for a rival.
OPENMP = """
    #include <dlfcn.h>
    #include <stdlib.h>
    int omp_get_max_threads(void) {
        static int has_started;
        if (has_started++)
            return 1;
        dlopen("libabsent-tool.so", RTLD_NOW);
        if (getenv("REGISTERED") && !getenv("KMP_DUPLICATE_LIB_OK"))
            abort();
        return setenv("REGISTERED", "1", 1);
    }"""


class TestOpenMP:
    @pytest.fixture(autouse=True)
    def packages(self, env):
        for name, runtime in ("solver", "libomp-1a2b3c4d.so"), ("algebra", "libiomp5.so"):
            path = compile_library(env.site / name / runtime, OPENMP, "-ldl")
            source = (
                "int omp_get_max_threads(void); int run(void) { return omp_get_max_threads(); }"
            )
            own = install(env, name, source, path, runpath(path))
            with open(own.parent / "__init__.py", "a") as module:
                module.write(f"run = ctypes.CDLL({str(own)!r}).run\n")

    def test_both_users_are_named_and_one_runtime_serves_them(self, env, diagnose):
        found = diagnose(env.python, "import solver, algebra\nalgebra.run(), solver.run()")
        assert found.faults == [("openmp-conflict", "error")]
        assert found.title.startswith("algebra 1.0 and solver 1.0 each")
        assert "libiomp5.so" in found.fix and found.run_after_fix().returncode == 0

    def test_one_that_never_started_is_no_cause_of_an_abort(self, env, diagnose):
        assert (
            diagnose(env.python, "import os, solver, algebra\nsolver.run(), os.abort()").faults
            == []
        )

    def test_two_that_were_let_be_are_no_cause_of_a_later_abort(self, env, diagnose):
        source = "import os, solver, algebra\nsolver.run(), algebra.run(), os.abort()"
        assert diagnose(env.python, source, {"KMP_DUPLICATE_LIB_OK": "TRUE"}).faults == []

    def test_one_that_is_linked_into_a_library(self, env, diagnose):
        built_in = install(env, "search", OPENMP.replace("absent-tool", "archer"), "-ldl")
        source = f"import solver\nsolver.run()\n{loading(built_in).strip()}.omp_get_max_threads()"
        assert diagnose(env.python, source).faults == [("openmp-conflict", "error")]


@pytest.mark.parametrize("has_gnus", [True, False])
def test_mkl_service_after_gnus_openmp(env, diagnose, has_gnus):
    gnus = library(env.site / "learn" / ("libgomp-a34b3233.so.1" if has_gnus else "libblas.so.9"))
    install(env, "learn", "", gnus, runpath(gnus))
    source = """
        #include <stdlib.h>
        void PyInit__mklinit(void) { exit(!getenv("MKL_THREADING_LAYER")); }"""
    compile_library(env.site / "_mklinit.so", source)
    found = diagnose(env.python, "import learn, _mklinit")
    assert found.faults == [("openmp-conflict", "error")] * has_gnus
    if has_gnus:
        assert "learn 1.0" in found.title and found.run_after_fix().returncode == 0


class TestRuntimesRefused:
    PROBE = """
        #include <dlfcn.h>
        int count(void) {
            return !!dlopen("libcudart.so.11.0", RTLD_NOW) + !!dlopen("libcudart.so.12", RTLD_NOW);
        }"""

    @pytest.fixture
    def probe(self, env, diagnose, tmp_path):
        own = library(tmp_path / "cuda/libcudart.so.12")
        user = library(own.parent / "libuser.so", links=[own])
        stray = library(tmp_path / "plugin/libcudart.so.11.0")
        frontend = install(env, "frontend", self.PROBE, "-ldl")
        start = f"{loading(user)}count = ctypes.CDLL({str(frontend)!r}).count()\n"
        variables = {"LD_LIBRARY_PATH": f"{stray.parent}:{own.parent}:{tmp_path}/later"}
        return lambda ending: diagnose(env.python, start + ending, variables)

    @pytest.mark.parametrize("message", ["libcudart.so.11.0 or libcudart.so.12?", "setup failed"])
    def test_the_one_that_nothing_needs_goes(self, probe, message):
        found = probe(f"if count > 1: raise RuntimeError({message!r})")
        assert found.faults == [("multiple-runtimes", "error")]
        assert "frontend 1.0" in found.title and "plugin" not in found.fix
        assert found.run_after_fix().returncode == 0

    def test_no_command_where_another_copy_would_follow(self, probe, tmp_path):
        library(tmp_path / "later/libcudart.so.11.0")
        found = probe("raise RuntimeError('setup failed')")
        assert found.faults == [("multiple-runtimes", "error")]
        assert found.findings[0]["fix_commands"] == []

    @pytest.mark.parametrize("ending", ["", "{}['batch']"])
    def test_a_program_that_accepts_both_gets_a_note(self, probe, ending):
        found = probe(ending)
        assert found.faults == [] and "multiple-runtimes" in found.notes


def test_a_renamed_copy_that_kept_the_public_soname(conda_env, diagnose):
    env = conda_env
    private = library(
        env.site / "vision.libs/libjpeg.bd6b9199.so.98",
        has=["jpeg_read"],
        flags=["-Wl,-soname,libjpeg.so.98"],
    )
    as_patched = library(env.prefix.parent / "link" / private.name)
    vision = install(env, "vision", "", as_patched, runpath(private))
    env.record("vision", "1.0", [vision.parent, private])
    public = library(env.prefix / "lib/libjpeg.so.98", has=["jpeg_read", "jpeg_read_wide"])
    env.record("libjpeg-turbo", "3.0", [public])
    source = "int jpeg_read_wide(void); int read_wide(void) { return jpeg_read_wide(); }"
    install(env, "camera", source, public, runpath(public))
    found = diagnose(env.python, "import vision, camera")
    assert found.faults == [("library-shadowed", "error")]
    assert found.title == "vision 1.0 loads its own libjpeg first, and camera 1.0 needs another."
    assert found.run_after_fix().returncode == 0
    assert diagnose(env.python, "import camera, vision").faults == []


class TestDroppedByTheLinker:
    REGISTER, LOAD, ASK = "_ZN5torch7LibraryC1Ev", "_ZN5torch3jit4loadEv", "_ZN5torch4cuda2isEv"

    @pytest.fixture
    def run_linked(self, env, diagnose_command, tmp_path):
        names = [self.REGISTER, self.LOAD, self.ASK, "add"]
        core = library(env.site / "torch/lib/libtorch_cpu.so", has=names)
        library(core.parent / "libtorch_cuda.so", needs=[self.REGISTER], links=[core])
        ops = library(env.site / "boxes/_C.so", needs=[self.REGISTER], links=[core])
        env.record("boxes", "0.3", [ops])

        def run(call, linking="--as-needed", status=1):
            source = f"int {call}(void); int main(void) {{ {call}(); return {status}; }}"
            flags = [f"-Wl,{linking}", ops, core, runpath(core, ops)]
            return diagnose_command([compile_c(tmp_path / "detect", source, *flags)])

        return run

    def test_a_program_that_runs_a_saved_model(self, run_linked):
        found = run_linked(self.LOAD)
        assert found.faults == [("library-not-linked", "error")]
        assert "boxes 0.3" in found.title and "--no-as-needed before _C.so" in found.fix

    def test_a_program_that_asks_for_a_gpu(self, run_linked):
        found = run_linked(self.ASK)
        assert found.faults == [("library-not-linked", "error")]
        assert "before libtorch_cuda.so" in found.fix

    def test_look_alikes(self, run_linked):
        assert run_linked(self.LOAD, status=0).findings == []
        assert run_linked(self.LOAD, "--no-as-needed").faults == []
        assert run_linked("add").faults == []
