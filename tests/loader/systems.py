"""The loaders that the tests run on: this machine's, musl, other glibcs, and aarch64."""

import os
import platform
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from lab.recipes import Conda, install
from lab.store import built
from support.harness import CC, CUDATRACE, ROOT, compile_c, compile_library, run

HERE = Path(__file__).parent
FIRST_GLIBC_TO_AUDIT = (2, 35)
AARCH64_ROOT = "/usr/aarch64-linux-gnu"


@dataclass
class System:
    glibc: tuple | None
    compiler: str = CC
    flags: list = field(default_factory=list)
    cudatrace: Path = CUDATRACE
    enter: list = field(default_factory=list)  # goes before the whole command
    emulator: list = field(default_factory=list)  # goes before each program

    @property
    def audits(self):
        return self.glibc is not None and self.glibc >= FIRST_GLIBC_TO_AUDIT

    def program(self, output, source, *flags):
        return compile_c(output, source, *self.flags, *flags, compiler=self.compiler)

    def library(self, output, source, *flags):
        return compile_library(output, source, *self.flags, *flags, compiler=self.compiler)

    def probe(self, output, *flags):
        return self.program(output, HERE / "probe.c", *flags, "-ldl", "-pthread")


def parse_version(text):
    return tuple(int(part) for part in text.split(".")[:2])


def require(program, package):
    return shutil.which(program) or pytest.skip(f"needs {program} (Debian: {package})")


def host(_folder):
    return System(parse_version(os.confstr("CS_GNU_LIBC_VERSION").split()[1]))


def musl(_folder):
    return System(None, compiler=require("musl-gcc", "musl-tools"))


def aarch64(_folder):
    compiler = require("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu")
    qemu = [require("qemu-aarch64-static", "qemu-user-static"), "-L", AARCH64_ROOT]
    cudatrace = Path(os.environ.get("CUDATRACE_AARCH64", ROOT / "build/aarch64/bin/cudatrace"))
    if not cudatrace.exists():
        pytest.skip("needs the aarch64 build that `make test-aarch64` makes")
    banner = run(*qemu, f"{AARCH64_ROOT}/lib/ld-linux-aarch64.so.1", "--version").stdout
    version = parse_version(banner.split("release version ")[1])
    return System(version, compiler=compiler, cudatrace=cudatrace, emulator=qemu)


@dataclass(frozen=True)
class DebianLibc:
    """The libc6 package of a Debian release, fetched by an apt with a private state."""

    release: str

    def build(self, prefix):
        (prefix / "apt/lists/partial").mkdir(parents=True)
        keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
        if not shutil.which("apt-get") or not Path(keyring).exists():
            pytest.skip("needs apt-get and debian-archive-keyring")
        mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").stdout
        if not mirrors:
            pytest.skip("needs a Debian mirror among apt's sources")
        sources = prefix / "apt/sources.list"
        sources.write_text(f"deb [signed-by={keyring}] {mirrors.split()[0]} {self.release} main\n")
        settings = [
            f"-oDir::Etc::SourceList={sources}",
            "-oDir::Etc::SourceParts=/dev/null",
            f"-oDir::State={prefix}/apt",
            f"-oDir::Cache={prefix}/apt",
            "-oDir::State::Status=/dev/null",
        ]
        install(["apt-get", *settings, "update"])
        install(["env", "-C", prefix / "apt", "apt-get", *settings, "download", "libc6"])
        install(["dpkg-deb", "-x", next(prefix.glob("apt/libc6_*.deb")), prefix])
        shutil.rmtree(prefix / "apt")


def sysroot(version):
    recipe = Conda(f"sysroot_linux-64={version}")
    return built(f"sysroot-{version}", recipe) / "x86_64-conda-linux-gnu/sysroot"


def libc_folder(version):
    if version == "2.31":
        return built("libc6-bullseye", DebianLibc("bullseye")) / "lib/x86_64-linux-gnu"
    if version == "2.41":
        return built("libc6-trixie", DebianLibc("trixie")) / "usr/lib/x86_64-linux-gnu"
    return sysroot(version) / "lib64"


ENTER_ROOT = """
root=$1; shift
while [ "$1" != -- ]; do mount --rbind "$1" "$root$1" || exit 98; shift; done; shift
exec unshare --root="$root" --wd="$PWD" "$@"
"""


def other_glibc(version, folder):
    """A root folder that holds only that glibc, the build and the tests' own files."""
    if platform.machine() != "x86_64" or run("unshare", "-Urm", "true").returncode != 0:
        pytest.skip("needs x86-64 and user namespaces")
    headers = sysroot({"2.31": "2.28", "2.41": "2.39"}.get(version, version))
    flags = [f"--sysroot={headers}", f"-B{headers}/usr/lib64", f"-L{headers}/lib64"]
    root = folder / "root"
    shared = ["/proc", "/dev", CUDATRACE.parents[1], folder.parent / "cases"]
    for path in [*shared, "/tmp", "/lib", "/bin"]:
        Path(f"{root}{path}").mkdir(parents=True, exist_ok=True)
    shutil.copytree(libc_folder(version), root / "lib64", symlinks=True)
    (root / "lib/x86_64-linux-gnu").symlink_to("../lib64")
    enter = ["unshare", "-Urm", "sh", "-c", ENTER_ROOT, "sh", root, *shared, "--"]
    system = System(parse_version(version), flags=flags, enter=enter)
    # The launcher reads the system's glibc off /bin/sh.
    system.program(root / "bin/sh", "int main(void) { return 0; }")
    return system


def prepare(name, folder):
    if name.startswith("glibc-"):
        return other_glibc(name.removeprefix("glibc-"), folder)
    return {"host": host, "musl": musl, "aarch64": aarch64}[name](folder)
