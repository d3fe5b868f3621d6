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
class AptLibc:
    """The libc6 package of a Debian or Ubuntu release, fetched by an apt with a private state."""

    distribution: str
    release: str

    def mirror(self):
        variable = f"CUDATRACE_{self.distribution.upper()}_MIRROR"
        label = f"Label: {self.distribution}"
        known = run("apt-get", "indextargets", "--format", "$(REPO_URI)", label).stdout
        mirrors = (os.environ.get(variable) or known).split()
        if not mirrors:
            pytest.skip(f"needs a mirror of {self.distribution}, in apt's sources or {variable}")
        return mirrors[0]

    def build(self, prefix):
        (prefix / "apt/lists/partial").mkdir(parents=True)
        keyring = Path(f"/usr/share/keyrings/{self.distribution.lower()}-archive-keyring.gpg")
        if not shutil.which("apt-get") or not keyring.exists():
            pytest.skip(f"needs apt-get and {keyring.stem}")
        sources = prefix / "apt/sources.list"
        sources.write_text(f"deb [signed-by={keyring}] {self.mirror()} {self.release} main\n")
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


# The versions that conda-forge lacks, each with the one whose headers programs are built against.
APT_LIBCS = {
    "2.31": (AptLibc("Debian", "bullseye"), "2.28"),
    "2.35": (AptLibc("Ubuntu", "jammy"), "2.34"),
    "2.41": (AptLibc("Debian", "trixie"), "2.39"),
}


def sysroot(version):
    recipe = Conda(f"sysroot_linux-64={version}")
    return built(f"sysroot-{version}", recipe) / "x86_64-conda-linux-gnu/sysroot"


def libc_folder(version):
    if version not in APT_LIBCS:
        return sysroot(version) / "lib64"
    recipe, _ = APT_LIBCS[version]
    return next(built(f"libc6-{recipe.release}", recipe).rglob("libc.so.6")).parent


ENTER_ROOT = """
root=$1; shift
while [ "$1" != -- ]; do mount --rbind "$1" "$root$1" || exit 98; shift; done; shift
exec unshare --root="$root" --wd="$PWD" "$@"
"""


def other_glibc(version, folder):
    """A root folder that holds only that glibc, the build and the tests' own files."""
    if platform.machine() != "x86_64" or run("unshare", "-Urm", "true").returncode != 0:
        pytest.skip("needs x86-64 and user namespaces")
    libc = libc_folder(version)
    headers = sysroot(APT_LIBCS[version][1] if version in APT_LIBCS else version)
    flags = [f"--sysroot={headers}", f"-B{headers}/usr/lib64", f"-L{headers}/lib64"]
    root = folder / "root"
    shared = ["/proc", "/dev", CUDATRACE.parents[1], folder.parent / "cases"]
    for path in [*shared, "/tmp", "/lib", "/bin"]:
        Path(f"{root}{path}").mkdir(parents=True, exist_ok=True)
    shutil.copytree(libc, root / "lib64", symlinks=True)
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
