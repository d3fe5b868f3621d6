/* The driver and the GPUs, and the code that was loaded for them. */
#include "base/buffer.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "render/phrases.h"
#include "render/report_parts.h"
#include "render/wording.h"

enum {
    MOST_NAMED = 3,
    MOST_BRIEF_OWNERS = 6,
};

static const char *const driver_kind_words[] = {
    [DRIVER_UNKNOWN] = "",
    [DRIVER_REAL] = "",
    [DRIVER_STUB] = " (a stub, only for linking)",
    [DRIVER_COMPAT] = " (a forward-compatibility copy)",
    [DRIVER_WSL] = " (from Windows)",
};

static const char *describe_driver(const struct driver *driver)
{
    struct buffer text = {0};
    buffer_format(&text, "%s%s", text_or(driver->version, text_or(driver->path, "unknown")),
                  driver_kind_words[driver->kind]);
    if (driver->cuda_version)
        buffer_format(&text, ", runs CUDA up to %s%s", driver->cuda_version,
                      driver->kind == DRIVER_REAL ? " (the figure that nvidia-smi shows)" : "");
    if (driver->kernel_version && !text_equal(driver->kernel_version, driver->version))
        buffer_format(&text, "; kernel module %s", driver->kernel_version);
    if (driver->init_result.known && driver->init_result.value == RESULT_SUCCESS)
        buffer_add(&text, "; cuInit succeeded");
    else if (driver->init_result.known)
        buffer_format(&text, "; cuInit returned %s", driver_result_text(driver->init_result.value));
    return buffer_text(&text);
}

static const char *describe_no_driver(const struct report *report)
{
    list_each (library, &report->cuda)
        if (text_equal(library->file->component, "cuda"))
            return text_or(library->file->version, library->file->path);
    const struct gpu_host *host = report->trace->gpu_host;
    if (host && host->kernel_version)
        return text_format("not loaded; the kernel module is %s", host->kernel_version);
    return host && !gpu_host_has_gpu(host) ? "not loaded; this machine shows no NVIDIA GPU"
                                           : "not loaded";
}

static const char *describe_gpus(const gpu_list *gpus)
{
    string_list all = {0}, models = {0}, counted = {0};
    list_each (gpu, gpus) {
        const char *name = text_or(gpu->name, "a GPU");
        list_push(&all, gpu->arch ? text_format("%s (%s)", name, gpu->arch) : name);
        strings_push_unique(&models, list_last(&all));
    }
    list_each (model, &models) {
        size_t count = 0;
        list_each (one, &all)
            count += text_equal(one, model);
        list_push(&counted, count > 1 ? text_format("%zu x %s", count, model) : model);
    }
    return phrase_list(&counted, MOST_NAMED);
}

static const char *describe_runtimes(const struct report *report)
{
    string_list versions = {0};
    const struct library *runtime = report->runtime;
    if (runtime)
        list_push(&versions, text_or(runtime->file->version, "unknown version"));
    file_list holders = libraries_with_static_runtime(report->trace, &report->libraries);
    list_each (file, &holders)
        if (!runtime)
            strings_push_unique(&versions, text_or(file->static_cudart_version, "unknown version"));
    if (!versions.count)
        return "no shared copy loaded";
    return text_format("%s, %s", phrase_list(&versions, MOST_NAMED),
                       runtime ? "the CUDA that the program loaded" : "linked statically");
}

static const char *describe_toolkits(const toolkit_list *toolkits)
{
    string_list names = {0};
    list_each (toolkit, toolkits)
        if (toolkit->nvcc)
            list_push(&names, text_format("%s in %s", text_or(toolkit->version, "unknown version"),
                                          toolkit->root));
    if (!names.count)
        return "no nvcc found; it is needed only to compile";
    return text_format("%s; nvcc matters only when you compile", phrase_list(&names, MOST_NAMED));
}

void report_add_layers(struct report *report)
{
    const struct trace *trace = report->trace;
    file_list holders = libraries_with_static_runtime(trace, &report->libraries);
    if (!report->cuda.count && !holders.count && !trace->driver)
        return;
    struct section *section = document_add_section(&report->document, NULL);
    section_add_row(section, "Driver", "%s",
                    trace->driver ? describe_driver(trace->driver) : describe_no_driver(report));
    list_each (driver, &trace->other_drivers)
        section_add_row(section, "", "also %s", describe_driver(driver))->priority = PRIORITY_LOW;
    section_add_row(section, "Runtime", "%s", describe_runtimes(report));
    section_add_row(section, "Toolkit", "%s", describe_toolkits(&trace->toolkits));
    if (trace->gpus.count && !trace->gpu_modules.count)
        section_add_row(section, "GPU", "%s", describe_gpus(&trace->gpus));
}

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

static int compare_modules(const void *left, const void *right)
{
    return importance(right) - importance(left);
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
    return "loaded, never used";
}

/* One module for each owner and outcome, with the counts and times summed. */
static gpu_module_list fold_modules(const gpu_module_list *modules, bool observed)
{
    gpu_module_list folded = {0};
    struct map by_key = {0};
    list_each (module, modules) {
        if (module->observed != observed)
            continue;
        const char *key = text_format("%d %s\n%s", module->made_at_run_time,
                                      describe_outcome(module), text_or(module->owner, ""));
        struct gpu_module *sum = map_get(&by_key, key);
        if (!sum) {
            sum = NEW(struct gpu_module);
            *sum = *module;
            map_put(&by_key, key, sum);
            list_push(&folded, sum);
        } else {
            sum->count += module->count;
            sum->duration_ns += module->duration_ns;
        }
    }
    list_sort(&folded, compare_modules);
    return folded;
}

static void add_module(struct section *section, const struct gpu_module *module)
{
    struct buffer text = {0};
    buffer_format(&text, "%s: %s", describe_outcome(module),
                  phrase_count(module->count > 0 ? (size_t)module->count : 1, "module"));
    if (module->outcome == OUTCOME_JIT && module->duration_ns > 0)
        buffer_format(&text, ", %s", phrase_duration(module->duration_ns));
    if (module->made_at_run_time)
        buffer_add(&text, ", made at run time");
    struct block *row = section_add_row(section, text_or(path_name(module->owner), "unknown owner"),
                                        "%s", buffer_text(&text));
    bool fell_back = module->outcome == OUTCOME_JIT && !module->made_at_run_time;
    row->tone = module->outcome == OUTCOME_FAILED ? TONE_BAD
                : fell_back                       ? TONE_WARNING
                                                  : TONE_PLAIN;
    bool is_minor = module->outcome == OUTCOME_UNUSED || section->blocks.count > MOST_BRIEF_OWNERS;
    row->priority = is_minor ? PRIORITY_LOW : PRIORITY_NORMAL;
}

static void add_modules(struct report *report, bool observed, const char *title)
{
    struct section *section = document_add_section(&report->document, title);
    gpu_module_list modules = fold_modules(&report->trace->gpu_modules, observed);
    list_each (module, &modules)
        add_module(section, module);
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
            compiler_index < MOST_NAMED ? PRIORITY_NORMAL : PRIORITY_LOW;
    }
}

void report_add_gpu_code(struct report *report)
{
    const gpu_list *gpus = &report->trace->gpus;
    const char *where = gpus->count ? text_format(" on %s", describe_gpus(gpus)) : "";
    add_modules(report, true, text_format("GPU code%s", where));
    add_modules(report, false,
                text_format("GPU code%s, predicted from its images and not observed", where));
    add_compilers(report);
}
