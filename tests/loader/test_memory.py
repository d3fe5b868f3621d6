"""malloc, its replacements and the sanitizers work as they do untraced."""

from pathlib import Path

import pytest

from support.footprint import Footprints
from support.harness import METER, compile_c, run

# One batch is alive at a time, and the first raises the size above which malloc maps afresh.
BATCHES = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    int main(void) {
        char *start = sbrk(0);
        printf("the break moves: %d", malloc(1) && sbrk(0) != start);
        free(malloc(30 << 20));
        for (size_t step = 0, size; step < 40; step++) {
            size = (1 << 20) + step * 400000;
            free(memset(malloc(size), 1, size));
        }
        return 0;
    }"""


def test_freed_memory_is_given_back(tracer):
    program = tracer.system.program(tracer.folder / "batches", BATCHES, "-fno-builtin")
    assert tracer.compare(program).status == 0


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("mmap(sbrk(0), 4096, 0, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0)", "heap"),
        ("mmap(0, 8 << 20, 3, MAP_PRIVATE | MAP_ANON | MAP_POPULATE, -1, 0)", "peaks"),
    ],
)
def test_the_comparison_notices_a_change_in_a_child(tmp_path, change, complaint):
    source = f"""
        #include <stdlib.h>
        #include <sys/mman.h>
        #include <unistd.h>
        int main(int count, char **words) {{ if (count > 1) {{ {change}; }} return !malloc(1); }}"""
    script = f'{compile_c(tmp_path / "child", source, "-fno-builtin")} "$@"; true'
    with pytest.raises(AssertionError, match=f"child.*{complaint}"), Footprints(METER) as memory:
        run(*memory.untraced, "sh", "-c", script, "sh")
        run(*memory.traced, "sh", "-c", script, "sh", "changed")


def test_a_malloc_wrapper_with_ordinary_tls_runs(host_tracer):
    source = """
        #include <stddef.h>
        void *__libc_malloc(size_t);
        __thread long calls;
        void *malloc(size_t size) { calls++; return __libc_malloc(size); }"""
    env = {"LD_PRELOAD": host_tracer.library("libcounter.so", source=source)}
    assert host_tracer.steps("open=libabsent.so", env=env).status == 0


def test_jemalloc_can_be_preloaded(host_tracer):
    found = sorted(Path("/usr/lib").glob("*/libjemalloc.so.2"))
    if not found:
        pytest.skip("needs jemalloc (Debian: libjemalloc2)")
    outcome = host_tracer.steps(f"spawn={host_tracer.probe}", env={"LD_PRELOAD": found[0]})
    assert "child: 0" in outcome.stdout and len(outcome.named("libjemalloc.so.2")) == 2


def sanitized_probe(tracer, sanitizer):
    probe = tracer.folder / "sanitized"
    try:
        compile_c(probe, Path(__file__).with_name("probe.c"), f"-fsanitize={sanitizer}", "-ldl")
    except AssertionError:
        pytest.skip(f"the compiler has no {sanitizer} sanitizer")
    if tracer.untraced(probe).returncode != 0:
        pytest.skip(f"the {sanitizer} sanitizer does not work on this kernel")
    return probe


@pytest.mark.parametrize("sanitizer", ["address", "thread", "leak"])
def test_a_sanitized_program_runs(host_tracer, sanitizer):
    library = host_tracer.library("libplain.so")
    command = [sanitized_probe(host_tracer, sanitizer), f"open={library}", "ask"]
    outcome = host_tracer.compare(*command, metered=sanitizer == "thread")
    assert outcome.status == 0 and str(library) in outcome.paths


def test_a_script_may_set_the_address_sanitizers_options(host_tracer):
    setting = "ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0"
    outcome = host_tracer.compare("/usr/bin/env", setting, sanitized_probe(host_tracer, "address"))
    assert outcome.status == 0
