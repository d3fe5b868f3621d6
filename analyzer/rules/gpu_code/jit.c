/* The driver's JIT is slow, or nvrtc cannot run. */
#include <inttypes.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "rules/gpu_code/context.h"
#include "words/owners.h"

#define LARGEST_CACHE "4294967296"

enum {
    FULL_CACHE_PERCENT = 90,
    MEBIBYTE = 1 << 20,
    NVRTC_BUILTIN_FAILURE = 7,
};

/* Code that is made at run time is compiled by design. */
static bool fell_back_on_ptx(const struct gpu_module *module)
{
    return module->outcome == OUTCOME_JIT && !module->made_at_run_time;
}

struct jit_cost {
    int64_t duration_ns;
    int modules;
    const struct gpu_module *slowest;
};

/* Ranks compile side by side, so the wait is that of the slowest process. A process's modules are
 * next to each other. */
static struct jit_cost worst_cost(const struct trace *trace)
{
    struct jit_cost worst = {0}, current = {0};
    list_each (module, &trace->gpu_modules) {
        if (!fell_back_on_ptx(module))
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

static bool is_full(const struct jit_cache *cache)
{
    return cache->size.known && cache->size.value >= cache->limit / 100 * FULL_CACHE_PERCENT;
}

static bool keeps_results(const struct jit_cache *cache)
{
    return !cache || (!cache->disabled && cache->writable && !is_full(cache));
}

static void fix_cache(const struct trace *trace, struct finding *finding,
                      const struct jit_cache *cache)
{
    if (cache->disabled) {
        finding_because(finding, "CUDA_CACHE_DISABLE keeps the result out of the driver's cache.");
        fix_switch_off(trace, finding, "CUDA_CACHE_DISABLE");
    } else if (!cache->writable) {
        finding_because(finding, "The driver's cache, %s, cannot be written.",
                        text_or(cache->directory, "which needs HOME"));
        fix_run(&finding->fix, "export CUDA_CACHE_PATH=\"${TMPDIR:-/tmp}/cuda-cache-$(id -u)\"");
        finding->fix.advice = "A folder that outlasts the job is better still.";
    } else {
        finding_because(finding, "The driver's cache, %s, is full at %" PRId64 " MiB.",
                        text_or(cache->directory, "by default"), cache->limit / MEBIBYTE);
        fix_set_variable(&finding->fix, "CUDA_CACHE_MAXSIZE", LARGEST_CACHE);
    }
}

void rule_jit_slow(const struct trace *trace, finding_list *findings)
{
    struct jit_cost cost = worst_cost(trace);
    if (cost.duration_ns < SLOW_JIT_NS)
        return;
    const struct gpu_module *module = cost.slowest;
    const struct jit_cache *cache = trace->jit_cache;
    bool recurs = !keeps_results(cache);
    const char *forced = module_has_suitable_sass(module) ? forced_jit_switch(trace) : NULL;
    struct finding *finding = finding_add(
        findings, FINDING_JIT_SLOW, recurs ? HARM_LATENT : HARM_NONE,
        "The driver spent %.1f s compiling kernels%s%s, %s.",
        (double)cost.duration_ns / NANOSECONDS_PER_SECOND, module->owner ? ", most of it for " : "",
        module->owner ? module_owner_name(trace, module) : "",
        recurs ? "and will again at the next run" : "which its cache should now keep");
    if (forced)
        finding_because(finding, "%s makes it ignore the ready code that is there.", forced);
    else if (module->chosen)
        finding_because(finding, "%s has no ready code for %s, only %s.",
                        module_owner_name(trace, module), gpu_label(trace, module->gpu),
                        module->chosen);
    finding_evidence(finding, "Modules compiled: %d.", cost.modules);
    if (recurs)
        fix_cache(trace, finding, cache);
    else if (cache && cache->directory)
        finding_because(finding,
                        "The cache is %s. A fresh container or a new driver starts "
                        "without it.",
                        cache->directory);
    if (forced)
        fix_switch_off(trace, finding, forced);
    else if (!finding->fix.advice)
        finding->fix.advice = text_format("The lasting cure is a build with code for %s.",
                                          text_or(module->gpu, "this GPU"));
}

static void report_builtins(const struct trace *trace, finding_list *findings, struct load *load)
{
    struct finding *finding =
        finding_add(findings, FINDING_JIT_UNAVAILABLE, HARM_GRAVE,
                    "nvrtc cannot compile, because it cannot open its %s.", path_name(load->name));
    finding->fault.error = ending_error_with(trace, "nvrtc");
    finding_because(finding, "%s works only with the builtins of its own release.",
                    text_or(load->requested_by, "nvrtc"));
    finding_cite(finding, load);
    const struct replay *replay = load->diagnosis ? list_first(&load->diagnosis->replays) : NULL;
    const struct package *owner = trace_owner(trace, load->requested_by);
    if (replay)
        fix_by_replay(trace, &finding->fix, replay);
    else if (owner && component_is_packaged_as("nvrtc", owner->name))
        fix_restore(&finding->fix, owner);
    else
        finding->fix.advice = text_format("Put %s on the search path, from the release that this "
                                          "nvrtc came with.",
                                          path_name(load->name));
}

/* Frameworks also preload the builtins on spec, which may fail and do no harm. */
static bool is_nvrtc_without_builtins(const struct trace *trace, const struct load *load)
{
    if (!load->failed || load->recovered || load->path ||
        !text_starts_with(path_name(load->name), "libnvrtc-builtins"))
        return false;
    list_each (compiler, &trace->gpu_compilers)
        if (text_equal(compiler->path, load->requested_by) &&
            optional_is(compiler->result, NVRTC_BUILTIN_FAILURE))
            return true;
    if (compiler_at(trace, load->requested_by))
        return false;
    return text_starts_with(library_component(load->requested_by), "nvrtc") ||
           ending_error_with(trace, "nvrtc-builtins");
}

void rule_jit_unavailable(const struct trace *trace, finding_list *findings)
{
    list_each (load, &trace->loads)
        if (is_nvrtc_without_builtins(trace, load))
            report_builtins(trace, findings, load);
}
