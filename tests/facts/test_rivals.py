"""The other copies of a library that are on disk."""

import os
import shutil

from support.environments import Environment, site_of, write
from support.harness import compile_c, compile_library

OPEN = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
IN_WHEEL = "nvidia/cuda_runtime/lib/libcudart.so.12"


def test_every_place_is_looked_in(tmp_path, library, gather):
    base = Environment(tmp_path / "conda", "conda")
    env = Environment(base.prefix / "envs/train", "conda", user_site=True)
    active = Environment(tmp_path / "active")
    write(tmp_path / "kit/version.txt", "CUDA Version 13.0.1")
    places = {
        env.site / IN_WHEEL: "environment",
        env.prefix / "targets/x86_64-linux/lib/libcudart.so.11.0": "environment",
        site_of(tmp_path / "user") / IN_WHEEL: "user_site",
        tmp_path / "extra" / IN_WHEEL: "pythonpath",
        active.site / IN_WHEEL: "active_environment",
        base.prefix / "lib/libcudart.so.12": "base_environment",
        tmp_path / "kit/lib64/libcudart.so.13": "toolkit",
        tmp_path / "relative/libcudart.so.12": "ld_library_path",
    }
    for path in places:
        library(path)
    winner = library(env.prefix / "lib/libcudart.so.12")
    variables = {
        "PYTHONUSERBASE": tmp_path / "user",
        "PYTHONPATH": tmp_path / "extra",
        "VIRTUAL_ENV": active.prefix,
        "CUDA_HOME": tmp_path / "kit",
        "LD_LIBRARY_PATH": "relative",
    }
    facts = gather(env.python, "-c", OPEN, winner, env=variables, cwd=tmp_path)
    assert facts.rivals(winner, tmp_path) == {str(path): place for path, place in places.items()}
    assert facts.file(tmp_path / "kit/lib64/libcudart.so.13")["origin"] == "system"


def test_links_and_look_alikes_are_no_rivals(tmp_path, library, load):
    winner = library(tmp_path / "a/libcublas.so.12")
    rival = library(tmp_path / "b/libcublas.so.12.4.5.8", "libcublas.so.12")
    for name in ("libcublas.so", "libcublas.so.12"):
        (tmp_path / "b" / name).symlink_to(rival.name)
    (tmp_path / "c").mkdir()
    os.link(winner, tmp_path / "c/libcublas.so.12")
    (tmp_path / "c/libcublas.so.11").symlink_to("gone")
    (tmp_path / "c/libcublas.so.10").mkdir()
    for name in ("libcublasLt.so.12", "libcublas.so.12.bak", "libcublas-0123abcd.so.12"):
        library(tmp_path / "c" / name)
    folders = ":".join(str(tmp_path / name) for name in "abc")
    facts = load("libcublas.so.12", env={"LD_LIBRARY_PATH": folders})
    assert facts.rivals(winner, tmp_path) == {str(rival): "ld_library_path"}
    found_as = [found["found_as"] for found in facts.file(winner)["rivals"]]
    assert str(tmp_path / "b/libcublas.so.12") in found_as


def test_a_wheel_that_repeats_a_file_under_each_name_has_one_copy(tmp_path, library, gather):
    env = Environment(tmp_path / "env")
    inner = library(env.site / "vendor/deep/libcupti.so.12")
    twice = library(env.site / "nvidia/cuda_cupti/lib/libcupti.so.12")
    env.record("vendor", "1", [inner])
    env.record("cupti", "1", [twice, twice.parent / shutil.copy(twice, twice.with_suffix(""))])
    assert gather(env.python, "-c", OPEN, inner).rivals(inner, tmp_path).keys() == {str(twice)}
    assert gather(env.python, "-c", OPEN, twice).rivals(twice, tmp_path).keys() == {str(inner)}


def test_the_copy_that_a_runpath_names_is_a_rival(tmp_path, library, gather):
    own, winner = (library(tmp_path / name / "libcudnn.so.9") for name in ("lib", "other"))
    flags = [own, "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib"]
    program = compile_c(tmp_path / "bin/program", "int main(void) {}", *flags)
    facts = gather(program, env={"LD_LIBRARY_PATH": winner.parent})
    assert facts.rivals(winner, tmp_path).keys() == {str(own)}


def test_ordinary_libraries_and_private_copies_get_none(tmp_path, library, load):
    plain = library(tmp_path / "a/libplain.so.1")
    private = library(tmp_path / "a/libcudart-9335f6a2.so.12")
    for name in ("libplain.so.1", "libcudart.so.12"):
        library(tmp_path / "b" / name)
    facts = load(plain, private, env={"LD_LIBRARY_PATH": tmp_path / "b"})
    assert facts.rivals(plain, "/") == facts.rivals(private, "/") == {}


def test_libstdcxx_has_rivals_when_the_environments_own_lost(tmp_path, load):
    env = Environment(tmp_path / "env", "conda")
    flag = f"-Wl,--version-script={write(tmp_path / 'map', 'GLIBCXX_3.4.9 {};')}"
    own, other = (
        compile_library(f / "lib/libstdc++.so.6", "", flag) for f in (env.prefix, tmp_path)
    )
    variables = {"CONDA_PREFIX": env.prefix, "LD_LIBRARY_PATH": other.parent}
    assert load(other, env=variables).rivals(other, tmp_path).keys() == {str(own)}
    assert load(own, env=variables).rivals(own, tmp_path) == {}
