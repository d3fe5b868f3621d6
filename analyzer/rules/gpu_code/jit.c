/* The driver's JIT is slow, or nvrtc cannot run. */
#include <inttypes.h>

#include "base/clock.h"
#include "rules/gpu_code/context.h"

#define LARGEST_CACHE "4294967296"

enum {
    FULL_CACHE_PERCENT = 90,
    MEBIBYTE = 1 << 20,
    NVRTC_BUILTIN_FAILURE = 7,
};

struct jit_cost {
    int64_t duration_ns;
    int modules;
    const struct gpu_module *slowest;
};

/* Ranks compile side by side, so the wait is that of the slowest process. A process's modules are
 * next to each other. Code that is made at run time is compiled by design. */
static struct jit_cost worst_cost(const struct trace *trace)
{
    struct jit_cost worst = {0}, current = {0};
    list_each (module, &trace->gpu_modules) {
        if (module->outcome != OUTCOME_JIT || module->made_at_run_time)
            continue;
        if (current.slowest && current.slowest->process != module->process)
            current = (struct jit_cost){0};
        current.duration_ns += module->duration_ns;
        current.modules += module->count;
        if (!current.slowest || module->duration_ns > current.slowest->duration_ns)
            current.slowest = module;
        if (current.duration_ns > worst.duration_ns)
            worst = current;
    }
    return worst;
}

static void explain_cache(struct finding *finding, const struct jit_cache *cache, bool is_full)
{
    if (cache->disabled) {
        finding_because(finding, "CUDA_CACHE_DISABLE keeps the result out of the driver's cache.");
        fix_switch_off(&finding->fix, "CUDA_CACHE_DISABLE");
    } else if (!cache->writable) {
        finding_because(finding, "The driver's cache, %s, cannot be written.",
                        text_or(cache->directory, "which needs HOME"));
        fix_run(&finding->fix, "export CUDA_CACHE_PATH=\"${TMPDIR:-/tmp}/cuda-cache-$(id -u)\"");
        finding->fix.advice = "A folder that outlasts the job is better still.";
    } else if (is_full) {
        finding_because(finding, "The driver's cache, %s, is full at %" PRId64 " MiB.",
                        text_or(cache->directory, "by default"), cache->limit / MEBIBYTE);
        fix_set_variable(&finding->fix, "CUDA_CACHE_MAXSIZE", LARGEST_CACHE);
    } else if (cache->directory) {
        finding_because(finding,
                        "The cache is %s. A fresh container or a new driver starts without it.",
                        cache->directory);
    }
}

void rule_jit_slow(const struct trace *trace, struct finding *finding)
{
    struct jit_cost cost = worst_cost(trace);
    if (cost.duration_ns < SLOW_JIT_NS)
        return;
    const struct gpu_module *module = cost.slowest;
    const struct jit_cache *cache = trace->jit_cache;
    bool is_full =
        cache && cache->size.known && cache->size.value >= cache->limit / 100 * FULL_CACHE_PERCENT;
    bool recurs = cache && (cache->disabled || !cache->writable || is_full);
    const char *forced = forced_jit_switch(trace, module);
    const char *owner = module_owner_name(trace, module);
    finding_add(finding, FINDING_JIT_SLOW, recurs ? HARM_LATENT : HARM_NONE,
                "The driver spent %.1f s compiling kernels%s, %s.",
                (double)cost.duration_ns / NANOSECONDS_PER_SECOND,
                module->owner ? text_format(", most of it for %s", owner) : "",
                recurs ? "and will again at the next run" : "which its cache should now keep");
    if (forced)
        finding_because(finding, "%s makes it ignore the ready code that is there.", forced);
    else if (module->chosen)
        finding_because(finding, "%s has no ready code for %s, only %s.", owner,
                        gpu_label(trace, module->gpu), module->chosen);
    finding_evidence(finding, "Modules compiled: %d.", cost.modules);
    if (cache)
        explain_cache(finding, cache, is_full);
    if (forced)
        fix_switch_off(&finding->fix, forced);
    else if (!finding->fix.advice)
        fix_advise(&finding->fix, "The lasting cure is a build with code for %s.",
                   text_or(module->gpu, "this GPU"));
}

/* Frameworks also preload the builtins on spec, which may fail and do no harm. */
static bool nvrtc_gave_up(const struct trace *trace, const char *nvrtc)
{
    gpu_compiler_list runs = those_of(run, trace->gpu_compilers, text_equal(run->path, nvrtc));
    if (runs.count)
        return any_of(run, runs, optional_is(run->result, NVRTC_BUILTIN_FAILURE));
    return text_starts_with(library_component(nvrtc), "nvrtc") ||
           ending_error_with(trace, "nvrtc-builtins");
}

RULE(rule_jit_unavailable, load, trace->loads)
{
    const char *name = path_name(load->name), *nvrtc = load->requested_by;
    if (!load->failed || load->recovered || load->path ||
        !text_starts_with(name, "libnvrtc-builtins") || !nvrtc_gave_up(trace, nvrtc))
        return;
    finding_add(finding, FINDING_JIT_UNAVAILABLE, HARM_GRAVE,
                "nvrtc cannot compile, because it cannot open its %s.", name);
    finding->fault.error = ending_error_with(trace, "nvrtc");
    finding_because(finding, "%s works only with the builtins of its own release.",
                    text_or(nvrtc, "nvrtc"));
    finding_cite(finding, load);
    const struct package *owner = trace_owner(trace, nvrtc);
    if (load->diagnosis && load->diagnosis->replays.count)
        fix_by_replay(&finding->fix, load->diagnosis->replays.items[0]);
    else if (owner && component_is_packaged_as("nvrtc", owner->name))
        fix_restore(&finding->fix, owner);
    else
        fix_advise(&finding->fix,
                   "Put %s on the search path, from the release that this nvrtc came with.", name);
}
