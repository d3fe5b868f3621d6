"""Where a library's version comes from, and static runtimes."""

import platform

import pytest

from support.environments import Environment, write
from support.harness import compile_c, compile_library

on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")


def nccl_saying(path, version):
    source = f'const char *banner(void) {{ return "NCCL version {version}+cuda12.4"; }}'
    return compile_library(path, source, "-Wl,-soname,libnccl.so.2")


def test_the_bytes_beat_a_file_name_that_lies(tmp_path, load):
    honest = nccl_saying(tmp_path / "a/libnccl.so.2.21.5", "2.21.5")
    lying = nccl_saying(tmp_path / "b/libnccl.so.2.21.5", "2.27.3")
    facts = load(honest, lying)
    assert facts.version(honest) == ("2.21.5", "file name")
    assert facts.version(lying) == ("2.27.3", "binary")


def test_a_name_of_another_major_than_the_soname_does_not_count(tmp_path, library, load):
    cublas = library(tmp_path / "libcublas.so.11.11.3.6", "libcublas.so.12")
    assert load(cublas).version(cublas) == (None, None)


@on_x86_64
@pytest.mark.parametrize(
    "name, getter, constant, version",
    [
        ("libcublasLt.so.11", "cublasLtGetVersion", 111103, "11.11.3"),
        ("libcublasLt.so.10", "cublasLtGetVersion", 10202, "10.2.2"),
        ("libcudnn.so.8", "cudnnGetVersion", 8907, "8.9.7"),
        ("libcudnn_graph.so.9", "cudnnGetVersion", 91001, "9.10.1"),
        ("libcudnn_graph.so.9", "cudnnGetVersion", 65536, None),
        ("libcudnn_graph.so.9", "cudnnGetVersion", "flag ? 90100 : 90500", None),
    ],
)
def test_the_constant_in_a_getter(tmp_path, load, name, getter, constant, version):
    source = f"int flag; int {getter}(void) {{ return {constant}; }}"
    path = compile_library(tmp_path / name, source, "-O0")
    assert load(path).version(path) == (version, version and "binary")


def test_a_bundle_does_not_lend_its_version(tmp_path, library, load):
    env = Environment(tmp_path, "conda")
    cublas = library(env.prefix / "lib/libcublas.so.11")
    env.record("cudatoolkit", "11.8.0", [cublas])
    private = library(env.site / "torchvision.libs/libcudart.faf08d9a.so.13", "libcudart.so.13")
    env.record("torchvision", "13.1", [private])
    facts = load(cublas, private)
    assert [facts.file(path)["component"] for path in (cublas, private)] == ["cublas", "cudart"]
    assert facts.version(cublas) == facts.version(private) == (None, None)


@pytest.mark.parametrize(
    "name, version",
    [
        ("libcudart.so.10.2", "10.2"),
        ("libcudart.so.11.0", None),
        ("libnvrtc.so.11.2", None),
        ("libnvrtc-builtins.so.12.4", "12.4"),
        ("libnvToolsExt.so.1.0.0", None),
    ],
)
def test_only_some_sonames_are_versions(tmp_path, library, load, name, version):
    path = library(tmp_path / name)
    assert load(path).version(path) == (version, version and "soname")


@on_x86_64
@pytest.mark.parametrize("sibling, version", [(90100, "9.1.0"), (91900, None)])
def test_a_header_counts_unless_it_is_left_over(tmp_path, library, load, sibling, version):
    parts = {"MAJOR": 9, "MINOR": 1, "PATCHLEVEL": 0}
    defines = [f"#define CUDNN_{part} {value}\n" for part, value in parts.items()]
    write(tmp_path / "include/cudnn_version.h", "".join(defines))
    front = library(tmp_path / "lib/libcudnn.so.9")
    source = f"int cudnnGetVersion(void) {{ return {sibling}; }}"
    compile_library(tmp_path / "lib/libcudnn_graph.so.9", source)
    assert load(front).version(front) == (version, version and "header")


def test_libstdcxx_is_as_new_as_its_newest_symbols(tmp_path, load):
    script = write(tmp_path / "map", "GLIBCXX_3.4.30 {}; GLIBCXX_3.4.9 {}; CXXABI_9.9 {};")
    path = compile_library(tmp_path / "libstdc++.so.6", "", f"-Wl,--version-script={script}")
    assert load(path).version(path) == ("3.4.30", "binary")


LOOK_ALIKE = """
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
void *imports[] = {dlvsym, mkfifo, shm_open};
const char bulk[1 << 20] = "%s";
int main(void) {}
"""


@pytest.mark.parametrize(
    "text, is_static",
    [("CUDA driver version is insufficient for CUDA runtime version", True), ("cudaMalloc", False)],
)
def test_a_static_runtime_takes_more_than_the_same_imports(tmp_path, gather, text, is_static):
    program = compile_c(tmp_path / "program", LOOK_ALIKE % text, "-s", "-ldl", "-lrt")
    file = gather(program).file(program)
    assert file.get("static_cudart", False) == is_static
    assert "static_cudart_version" not in file
