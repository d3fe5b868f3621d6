"""A library that finds no room in the static TLS block."""

import pytest

from support.cuda_libraries import library, loading, probing, runpath
from support.harness import compile_library

HUNGRY = """
    static __thread char block[3000] __attribute__((tls_model("initial-exec")));
    int touch(void) { return ++block[0]; }"""


@pytest.fixture
def plugin_on(tmp_path):
    def build(name):
        hungry = compile_library(tmp_path / "deps" / name, HUNGRY)
        return library(tmp_path / "plugin.so", links=[hungry], flags=[runpath(hungry)])

    return build


@pytest.mark.parametrize("flags", [[], ["--no-audit"]])
@pytest.mark.parametrize(
    ("name", "variable"), [("libpool.so.2", "GLIBC_TUNABLES"), ("libgomp-1a2b.so.1", "LD_PRELOAD")]
)
def test_the_dependency_is_named_and_the_fix_works(env, diagnose, plugin_on, name, variable, flags):
    found = diagnose(env.python, loading(plugin_on(name)), flags=flags)
    assert found.faults == [("static-tls-full", "error")]
    assert name in found.title and "plugin.so" in found.text
    assert found.fix.startswith(f"export {variable}=")
    assert found.run_after_fix().returncode == 0


def test_the_users_tunables_are_kept(env, diagnose, plugin_on):
    source = loading(plugin_on("libpool.so.2"))
    found = diagnose(env.python, source, {"GLIBC_TUNABLES": "glibc.malloc.check=0"})
    assert "glibc.malloc.check=0:" in found.fix
    found = diagnose(env.python, source, {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=600"})
    assert "GLIBC_TUNABLES" not in found.fix and "LD_PRELOAD=" in found.fix


def test_a_probe_that_the_program_gets_over_is_no_fault(env, diagnose, plugin_on):
    assert diagnose(env.python, probing(plugin_on("libpool.so.2"))).faults == []
