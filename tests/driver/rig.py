"""Builds fake drivers, runtimes and libraries of kernels, and traces programs that use them."""

import functools
import os
import shlex
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from support import fatbins
from support.footprint import Footprints
from support.harness import CUDATRACE, METER, compile_c, compile_library, read_trace, report, run

FAKE = Path(__file__).parent / "fake"
CUDA_INCLUDE = os.environ.get("CUDA_INCLUDE", "/usr/local/cuda/include")
RUNTIMES = {
    "11.8": (11080, "libcudart.so.11.0"),
    "12.4": (12040, "libcudart.so.12"),
    "13.0": (13000, "libcudart.so.13"),
}
# Each route's flags for routes.c, which also takes the route's name as its argument.
ROUTES = {
    "lazy": ["-DROUTE_DIRECT", "-Wl,-z,lazy"],
    "now": ["-DROUTE_DIRECT", "-Wl,-z,now,-z,relro"],
    "no-plt": ["-DROUTE_DIRECT", "-fno-plt"],
    "table": ["-DROUTE_DIRECT", "-DROUTE_TABLE", "-fPIE", "-pie"],
    "dlsym": [],
    "cuGetProcAddress": [],
    "cuGetProcAddress_v2": [],
}
AUDIT_MODES = pytest.mark.parametrize("flags", [(), ("--no-audit",)], ids=["default", "no-audit"])
OPEN_DRIVER = [sys.executable, "-S", "-c", "import ctypes; ctypes.CDLL('libcuda.so.1')"]
NO_REAL_DRIVER = pytest.mark.skipif(
    run(*OPEN_DRIVER, env={"LD_LIBRARY_PATH": None}).returncode == 0,
    reason="this machine has a driver of its own",
)

KERNELS_SOURCE = """
void **__cudaRegisterFatBinary(const void *);
int fake_launch(const void *, const char *);
static const struct {{ int magic, version; const void *data, *parts; }} wrappers[] = {{ {rows} }};
__attribute__((constructor)) static void register_all(void) {{
    for (unsigned n = 0; n < sizeof wrappers / sizeof *wrappers; n++)
        __cudaRegisterFatBinary(&wrappers[n]);
}}
int launch(int n) {{ return fake_launch(&wrappers[n], "kernel"); }}
"""

COMPAT_NOTE = r"""
.section .note.cuda.fwd_compatibility, "a", %note
.balign 4
.long 2f - 1f, 4f - 3f, 0
1: .asciz "NVIDIA Corporation"
2: .balign 4
3: .asciz "{\"format\":1,\"CUDA version\":\"12.4\",\"driver\":[470,535]}"
4: .balign 4
.section .note.GNU-stack, "", %progbits
"""


class Fakes:
    """Compiles each fake once. What it returns is shared between tests."""

    def __init__(self, folder):
        self.folder = folder

    def _build(self, path, source, *flags):
        if not path.exists():
            compile_library(path, FAKE / source, "-isystem", CUDA_INCLUDE, *flags, "-ldl")
        return path

    def driver(self, cuda=12040, version="550.54.15", compat=False):
        """The path of a libcuda.so.1, with its compiler beside it."""
        folder = self.folder / f"driver-{version}-{cuda}" / ("compat" if compat else "lib")
        flags = [f"-DFAKE_CUDA={cuda}", f'-DFAKE_VERSION="{version}"', "-Wl,-Bsymbolic"]
        if compat:
            (self.folder / "note.s").write_text(COMPAT_NOTE)
            flags.append(self.folder / "note.s")
        self._build(folder / "libnvidia-ptxjitcompiler.so.1", "compiler.c")
        return self._build(folder / "libcuda.so.1", "libcuda.c", *flags)

    def driver_with_inline_jit(self):
        path = self.folder / "inline" / "libcuda.so.1"
        return self._build(path, "libcuda.c", "-DFAKE_INLINE_JIT", "-Wl,-Bsymbolic")

    def runtime(self, release):
        number, name = RUNTIMES[release]
        return self._build(self.folder / release / name, "cudart.c", f"-DFAKE_RUNTIME={number}")


@dataclass
class Machine:
    """What /proc, /sys and /dev show, in a private mount namespace."""

    kernel_module: str | None = None
    nodes: tuple = ()
    setup: str = ""

    def wrap(self, command):
        if not can_make_machines():
            pytest.skip("needs unprivileged user and mount namespaces")
        version = (
            f"NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  {self.kernel_module}  x"
        )
        lines = [
            "mkdir -p dev && mount -t tmpfs none dev",
            "for n in null zero urandom; do touch dev/$n; mount --bind /dev/$n dev/$n; done",
            *(f"touch dev/{node}" for node in self.nodes),
            "mount --rbind dev /dev",
            "mount -t tmpfs none /proc/driver",
            "if [ -d /sys/bus/pci ]; then mount -t tmpfs none /sys/bus/pci; fi",
        ]
        if self.kernel_module:
            lines.append("mkdir /proc/driver/nvidia")
            lines.append(f"echo {shlex.quote(version)} > /proc/driver/nvidia/version")
        script = "\n".join([*lines, self.setup, 'exec "$@"'])
        return ["unshare", "-Urm", "sh", "-ec", script, "sh", *command]


@functools.cache
def can_make_machines():
    return run("unshare", "-Urm", "mount", "-t", "tmpfs", "none", "/proc/driver").returncode == 0


NO_GPU = Machine()


def gpu_machine(kernel_module="550.54.15"):
    return Machine(kernel_module, ("nvidia0", "nvidiactl"))


@dataclass
class Traced:
    process: CompletedProcess
    path: Path

    @functools.cached_property
    def records(self):
        return read_trace(self.path)

    @functools.cached_property
    def report(self):
        return report(self.path)

    @property
    def modules(self):
        return self.records.get("gpu_modules", [])

    @property
    def outcomes(self):
        """How many modules had each outcome."""
        counts = {}
        for module in self.modules:
            outcome = module.get("outcome", "unused")
            counts[outcome] = counts.get(outcome, 0) + module["count"]
        return counts

    @property
    def module(self):
        (module,) = self.modules
        return module

    @property
    def faults(self):
        """The errors and warnings, each as (id, severity)."""
        findings = self.report["findings"]
        return [(f["id"], f["severity"]) for f in findings if f["severity"] != "note"]

    def finding(self, id):
        (finding,) = [finding for finding in self.report["findings"] if finding["id"] == id]
        return finding


class Rig:
    """One test's folder, with a fake driver on its search path."""

    def __init__(self, fakes, folder):
        self.fakes = fakes
        self.folder = folder
        self.traces = 0
        (folder / "cache").mkdir()
        inherited = {name: None for name in os.environ if name.startswith(("CUDA_", "SLURM_"))}
        self.env = {
            **inherited,
            "LD_LIBRARY_PATH": fakes.driver().parent,
            "CUDA_CACHE_PATH": folder / "cache",
            "PYTHONPATH": FAKE,
            "PYTHONDONTWRITEBYTECODE": 1,
        }

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def library(self, *containers, runtime="12.4", name="libkernels.so", needs=()):
        """A library that registers fatbins with a runtime, as nvcc's output does."""
        offsets = [sum(map(len, containers[:index])) for index in range(len(containers))]
        rows = ", ".join(f"{{0x466243B1, 1, code_nv_fatbin + {offset}}}" for offset in offsets)
        source = fatbins.section_source(b"".join(containers)) + KERNELS_SOURCE.format(rows=rows)
        cudart = self.fakes.runtime(runtime)
        rpath = f"-Wl,-rpath,{cudart.parent}:$ORIGIN"
        return compile_library(self.folder / name, source, cudart, *needs, rpath)

    def route(self, route, driver):
        flags = [*ROUTES[route], *([driver] if ROUTES[route] else []), "-ldl"]
        return [compile_c(self.folder / "program", FAKE / "routes.c", *flags), route]

    def run(self, *command, env=None, machine=None, meter=()):
        command = machine.wrap(command) if machine else command
        return run(*meter, *command, env={**self.env, **(env or {})}, cwd=self.folder)

    def trace(self, *command, flags=(), **options):
        self.traces += 1
        path = self.folder / f"{self.traces}.trace"
        return Traced(
            self.run(CUDATRACE, "-q", "-o", path, *flags, "--", *command, **options), path
        )

    def compare(self, *command, flags=(), **options):
        """Traces a command, and checks that tracing changed nothing."""
        with Footprints(METER) as memory:
            expected = self.run(*command, meter=memory.untraced, **options)
            traced = self.trace(*command, flags=flags, meter=memory.traced, **options)
        for stream in "returncode", "stdout", "stderr":
            assert getattr(traced.process, stream) == getattr(expected, stream), stream
        return traced

    @staticmethod
    def python(script):
        return [sys.executable, "-S", "-c", "from client import *\n" + textwrap.dedent(script)]

    def script(self, script, status=0, **options):
        traced = self.trace(*self.python(script), **options)
        assert traced.process.returncode == status, traced.process.stderr
        return traced

    def launch(self, *containers, runtime="12.4", status=0, **options):
        """Launches a kernel from each fatbin of one library, and raises at the first failure."""
        self.library(*containers, runtime=runtime)
        script = f"""
            library = kernels("./libkernels.so")
            for n in range({len(containers)}):
                check(library.launch(n))
        """
        return self.script(script, status, **options)

    def rerun_fixed(self, traced, finding, **options):
        """Pastes the finding's fix into a shell, and runs the same command there."""
        script = f"{finding['fix']}\nexec {shlex.join(traced.report['command'])}"
        return self.run("bash", "-ec", script, **options)
