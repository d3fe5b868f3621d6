/* The code that was loaded for the GPU, folded by library. */
#include "base/buffer.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "blame/ending.h"
#include "views/report/parts.h"
#include "views/wording.h"
#include "words/phrases.h"

enum {
    MOST_BRIEF_OWNERS = 3,
    MOST_BRIEF_COMPILERS = 1,
};

/* The modules of one owner that fared alike. */
struct tally {
    const struct gpu_module *first;
    size_t count;
    int64_t duration_ns;
    struct map processes;
    size_t process_count;
};
typedef LIST(struct tally) tally_list;

/* What matters most to a reader comes first. */
static int importance(const struct gpu_module *module)
{
    static const int by_outcome[] = {
        [OUTCOME_UNUSED] = 0, [OUTCOME_SASS] = 1,   [OUTCOME_JIT_CACHED] = 3,
        [OUTCOME_JIT] = 4,    [OUTCOME_FAILED] = 5,
    };
    int value = by_outcome[module->outcome];
    return module->made_at_run_time && module->outcome != OUTCOME_FAILED && value > 2 ? 2 : value;
}

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *first = left, *second = right;
    return importance(second->first) - importance(first->first);
}

static const char *describe_outcome(const struct gpu_module *module)
{
    const char *chosen = text_or(module->chosen, "unknown");
    switch (module->outcome) {
    case OUTCOME_SASS:
        return text_format("SASS %s", chosen);
    case OUTCOME_JIT:
        return text_format("JIT from %s PTX", chosen);
    case OUTCOME_JIT_CACHED:
        return text_format("cached JIT from %s PTX", chosen);
    case OUTCOME_FAILED:
        return text_format("failed%s%s; holds %s", module->result.known ? " with " : "",
                           module->result.known ? driver_result_text(module->result.value) : "",
                           module->images.count ? text_join(&module->images, " ")
                                                : "no known image");
    case OUTCOME_UNUSED:
        break;
    }
    return module->observed ? "loaded, never used" : "not used";
}

static tally_list fold_modules(const gpu_module_list *modules, bool observed)
{
    tally_list tallies = {0};
    struct map by_key = {0};
    list_each (module, modules) {
        if (module->observed != observed)
            continue;
        const char *key = text_format("%d %s\n%s", module->made_at_run_time,
                                      describe_outcome(module), text_or(module->owner, ""));
        struct tally *tally = map_get(&by_key, key);
        if (!tally) {
            tally = NEW(struct tally);
            tally->first = module;
            map_put(&by_key, key, tally);
            list_push(&tallies, tally);
        }
        tally->count += module->count > 0 ? (size_t)module->count : 1;
        if (__builtin_add_overflow(tally->duration_ns, module->duration_ns, &tally->duration_ns))
            tally->duration_ns = INT64_MAX;
        tally->process_count += map_add(&tally->processes, text_format("%d", module->process));
    }
    list_sort(&tallies, compare_tallies);
    return tallies;
}

static void add_tally(struct section *section, const struct tally *tally,
                      const struct jit_cache *cache)
{
    const struct gpu_module *module = tally->first;
    struct buffer text = {0};
    buffer_format(&text, "%s: %s", describe_outcome(module), phrase_count(tally->count, "module"));
    if (module->outcome == OUTCOME_JIT && tally->duration_ns > 0)
        buffer_format(&text, ", %s", phrase_duration(tally->duration_ns));
    if (tally->process_count > 1)
        buffer_format(&text, ", summed over %zu processes", tally->process_count);
    if (module->outcome == OUTCOME_JIT && cache && (cache->disabled || !cache->writable))
        buffer_add(&text, ", not cached");
    if (module->made_at_run_time)
        buffer_add(&text, ", made at run time");
    struct block *row = section_add_row(section, text_or(path_name(module->owner), "unknown owner"),
                                        "%s", buffer_text(&text));
    bool fell_back = module->outcome == OUTCOME_JIT && !module->made_at_run_time;
    row->tone = module->outcome == OUTCOME_FAILED ? TONE_BAD
                : fell_back                       ? TONE_WARNING
                                                  : TONE_PLAIN;
    bool is_minor = module->outcome == OUTCOME_UNUSED || section->blocks.count > MOST_BRIEF_OWNERS;
    row->priority = is_minor ? PRIORITY_LOW : PRIORITY_HIGH;
}

static void add_modules(struct report *report, bool observed, const char *title)
{
    struct section *section = document_add_section(&report->document, title);
    tally_list tallies = fold_modules(&ending_of(report->trace)->gpu_modules, observed);
    list_each (tally, &tallies)
        add_tally(section, tally, report->trace->jit_cache);
}

static void add_compilers(struct report *report)
{
    struct section *section = document_add_section(&report->document, "Compiled at run time");
    list_each (compiler, &report->trace->gpu_compilers) {
        struct buffer text = {0};
        buffer_format(&text, "%s at %s: %s", text_or(compiler->version, "unknown version"),
                      text_or(compiler->path, "an unknown path"),
                      phrase_count(compiler->count > 0 ? (size_t)compiler->count : 1, "compile"));
        if (compiler->target)
            buffer_format(&text, " for %s", compiler->target);
        if (compiler->duration_ns > 0)
            buffer_format(&text, ", %s", phrase_duration(compiler->duration_ns));
        if (compiler->result.known && compiler->result.value != 0)
            buffer_format(&text, ", failed with code %lld", (long long)compiler->result.value);
        const char *kind = text_or(enum_name(&compiler_kind_names, compiler->kind), "compiler");
        section_add_row(section, kind, "%s", buffer_text(&text))->priority =
            compiler_index < MOST_BRIEF_COMPILERS ? PRIORITY_HIGH : PRIORITY_LOW;
    }
}

void report_add_gpu_code(struct report *report)
{
    const gpu_list *gpus = &report->trace->gpus;
    const char *where = gpus->count ? text_format(" on %s", wording_gpus(gpus)) : "";
    add_modules(report, true, text_format("GPU code%s", where));
    add_modules(report, false,
                text_format("GPU code%s, predicted from its images and not observed", where));
    add_compilers(report);
}
