"""`cudatrace pid` sees only what is mapped, and infers the rest."""

import subprocess

from support.harness import compile_c, cudatrace_json, environment

WAITER = """
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **names)
{
    printf("%d\\n", dlopen(names[1], RTLD_NOW) != NULL);
    fflush(stdout);
    return getchar() != EOF;
}
"""


def test_requesters_and_rules_are_inferred(stamps, tmp_path):
    at_start = stamps.library(tmp_path / "path" / "libstart.so.1")
    leaf = stamps.library(tmp_path / "private" / "libleaf.so.1")
    middle = stamps.library(leaf.with_name("libmiddle.so.1"), needed=[leaf.name])
    plugin = stamps.library(tmp_path / "plugin.so", needed=[middle.name], rpath="$ORIGIN/private")
    app = compile_c(tmp_path / "app", WAITER, at_start, "-ldl")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    variables = environment({"LD_LIBRARY_PATH": at_start.parent})
    with subprocess.Popen([app, plugin], env=variables, **pipes) as process:
        assert process.stdout.readline() == b"1\n"
        libraries = cudatrace_json("pid", process.pid)["libraries"]
    reasons = {row["path"]: (row["found_by"], row["requested_by"]) for row in libraries}
    assert reasons[str(at_start)] == ("ld_library_path", str(app))
    assert reasons[str(plugin)] == ("path", None)
    assert reasons[str(middle)] == ("rpath", str(plugin))
    assert reasons[str(leaf)] == ("rpath", str(middle))
    assert not any(row["found_by_observed"] for row in libraries)
