import itertools
import shutil

import pytest

from support.environments import ISOLATED
from support.harness import compile_c, compile_library, read_trace, record

# Opens each argument as a library, or after "!" runs it as a command.
OPENER = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    for (int index = 1; index < count; index++)
        if (*words[index] == '!' ? system(words[index] + 1) : !dlopen(words[index], RTLD_NOW))
            return puts(dlerror() ?: words[index]), 1;
}
"""


class Facts:
    """What a trace says about the disk."""

    def __init__(self, path):
        self.records = read_trace(path)
        self.files = {file["path"]: file for file in self.all("files")}
        self.packages = {package["record"]: package for package in self.all("packages")}

    def all(self, kind):
        return self.records.get(kind, [])

    def file(self, path):
        return self.files[str(path.resolve())]

    def owner(self, path):
        return self.packages.get(self.file(path).get("package"))

    def owner_label(self, path):
        owner = self.owner(path)
        return owner and (owner["installer"], owner["name"], owner.get("version"))

    def version(self, path):
        return self.file(path).get("version"), self.file(path).get("version_source")

    def claims(self, path):
        claims = self.file(path).get("claims", [])
        return {self.packages[claim["package"]]["name"]: claim["state"] for claim in claims}

    def rivals(self, path, under):
        """Places by path. Whatever else the machine has installed is left out."""
        rivals = self.file(path).get("rivals", [])
        return {r["path"]: r.get("place") for r in rivals if r["path"].startswith(str(under))}


@pytest.fixture(scope="session")
def opener(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("opener") / "opener", OPENER, "-ldl")


@pytest.fixture
def gather(tmp_path_factory):
    """Traces a command that must succeed."""

    def run(*command, env=None, **options):
        trace = tmp_path_factory.mktemp("trace") / "trace"
        result = record(trace, *command, env=ISOLATED | (env or {}), **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return Facts(trace)

    return run


@pytest.fixture
def load(gather, opener):
    """Traces a C program that opens the given libraries."""
    return lambda *names, **options: gather(opener, *names, **options)


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """Makes a library at a path. Each has bytes of its own; `padding` changes its size."""
    templates = tmp_path_factory.mktemp("libraries")
    serial = itertools.count()

    def make(path, soname=None, padding=0):
        template = templates / (soname or path.name)
        if not template.exists():
            compile_library(template)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        shutil.copy(template, path)
        with open(path, "ab") as file:
            file.write(b"%08d" % next(serial) + bytes(padding))
        return path

    return make
