import pytest

from support.harness import compile_c, compile_library, cudatrace, record

OPENER = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* Opens each argument. Those that start with a question mark are optional. */
int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        int optional = argv[index][0] == '?';
        if (dlopen(argv[index] + optional, RTLD_NOW))
            continue;
        const char *error = dlerror();
        if (!optional) {
            fprintf(stderr, "%s\n", error);
            return 1;
        }
    }
    return 0;
}
"""


class Project:
    """A program that opens libraries by name, with two copies of cudart to choose from."""

    def __init__(self, root):
        self.root = root
        self.program = compile_c(root / "bin/opener", OPENER, "-ldl")
        self.new = self.cudart("new", "12.4.127")
        self.old = self.cudart("old", "12.1.105")

    def cudart(self, folder, version):
        path = self.root / folder / f"libcudart.so.{version}"
        compile_library(path, "int answer(void) { return 42; }", "-Wl,-soname,libcudart.so.12")
        (path.parent / "libcudart.so.12").symlink_to(path.name)
        return path

    def trace(self, path, *names, search="new", env=None, **options):
        folders = ":".join(str(self.root / folder) for folder in search.split(":"))
        env = {"LD_LIBRARY_PATH": folders, **(env or {})}
        record(path, self.program, *(names or ["libcudart.so.12"]), env=env, **options)
        return path


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project").resolve())


@pytest.fixture
def other_project(tmp_path):
    return Project(tmp_path.resolve() / "elsewhere")


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "run.trace"


@pytest.fixture
def shown():
    """Runs a command that must exit with `status`, and gives what it printed."""

    def run(*arguments, status=0, **options):
        result = cudatrace(*arguments, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    return run
