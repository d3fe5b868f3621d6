"""Writes each fuzz target's first inputs under the folder that is given."""

import shutil
import sys
import tempfile
from pathlib import Path

from support import fatbins
from support.harness import ROOT, compile_c, compile_library, record, run, trace_text

LIBRARY = """
#include <stdio.h>
__attribute__((weak)) void optional(void);
int old_answer(void) { optional(); return puts("old"); }
int new_answer(void) { return 42; }
__asm__(".symver old_answer, answer@OLD; .symver new_answer, answer@@NEW");
"""
PROGRAM = """
#include <dlfcn.h>
#include <stdlib.h>
int main(int count, char **words) {
    dlopen("libcudnn.so.9", RTLD_NOW);
    dlerror();
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    ((int (*)(unsigned))dlsym(driver, "cuInit"))(0);
    return count > 1 ? system(words[1]) : 1;
}
"""
DRIVER = """
int cuInit(unsigned flags) { return 100; }
int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
"""
# Without padding between segments, a mutation is far more likely to hit something that is read.
COMPACT = ("-s", "-nostartfiles", "-Wl,-z,noseparate-code,-z,norelro,--build-id")


def elf_seeds(folder, work):
    script = work / "versions"
    script.write_text("OLD { global: answer; local: *; }; NEW { global: answer; } OLD;")
    for style, tag in (("gnu", "enable"), ("sysv", "disable")):
        options = f"-Wl,--version-script={script},--hash-style={style},--{tag}-new-dtags,-rpath,/a"
        compile_library(folder / style, LIBRARY, *COMPACT, options)
    compile_c(folder / "program", "void _start(void) { __builtin_exit(0); }", *COMPACT, "-no-pie")


def fatbin_seeds(folder, _work):
    packed = [
        fatbins.entry(name, compression=compression)
        for name, compression in (("sm_90a", "lz4"), ("compute_100f", "zstd"), ("lto_80", "zstd"))
    ]
    containers = fatbins.fatbin("sm_80", "compute_80") + fatbins.fatbin(*packed)
    (folder / "fatbin").write_bytes(containers)
    placeholder = fatbins.entry("sm_52", payload=fatbins.cubin("sm_52", has_kernel=False))
    (folder / "placeholder").write_bytes(fatbins.fatbin(placeholder))
    (folder / "old-cubin").write_bytes(fatbins.cubin("sm_90a", cuda=(12, 4)))
    (folder / "new-cubin").write_bytes(fatbins.cubin("sm_90a"))
    (folder / "ptx").write_bytes(b"/* a comment */" + fatbins.ptx("compute_90a", isa="9.0"))
    source = "".join(
        fatbins.section_source(containers, section) for section in (".nv_fatbin", "__nv_relfatbin")
    )
    compile_library(folder / "library", source, *COMPACT)
    compile_c(folder / "object", source, "-c")
    run("ar", "rcs", folder / "archive", folder / "object", check=True)


def cuda_program(work):
    compile_library(work / "libcuda.so.1", DRIVER)
    runtime = compile_library(work / "libcudart.so.12")
    return compile_c(work / "program", PROGRAM, runtime, "-ldl", f"-Wl,-rpath,{work}")


def trace_seeds(folder, work):
    record(folder / "compressed", cuda_program(work))
    for trace in [folder / "compressed", *sorted((ROOT / "tests/fixtures").rglob("*.trace"))]:
        text = trace_text(trace)
        (folder / f"{trace.parent.name}-{trace.stem}.jsonl").write_text(text, encoding="utf-8")


def records_seeds(folder, work):
    copy = 'cp "${CUDATRACE_RECORDS##*:}/records" "$SEED"'
    python = f"import os; os.system({copy!r})"
    for name, command in (
        ("c", [cuda_program(work), copy]),
        ("python", [sys.executable, "-c", python]),
    ):
        record(work / "trace", *command, env={"SEED": folder / name}, check=True)


def main(root):
    shutil.rmtree(root, ignore_errors=True)
    makers = {
        "elf": elf_seeds,
        "fatbin": fatbin_seeds,
        "trace": trace_seeds,
        "records": records_seeds,
    }
    for name, make_seeds in makers.items():
        (root / name).mkdir(parents=True)
        with tempfile.TemporaryDirectory() as work:
            make_seeds(root / name, Path(work))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
