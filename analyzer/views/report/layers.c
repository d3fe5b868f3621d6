/* Driver, runtime and toolkit: three versions that people take for one. */
#include "base/buffer.h"
#include "base/text.h"
#include "views/report/parts.h"
#include "views/wording.h"
#include "words/phrases.h"

enum {
    MOST_NAMED = 3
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
        if (text_equal(library->file->component, DRIVER_COMPONENT))
            return text_or(library->file->version, library->file->path);
    const struct gpu_host *host = report->trace->gpu_host;
    if (host && host->kernel_version)
        return text_format("not loaded; the kernel module is %s", host->kernel_version);
    return host && !gpu_host_has_gpu(host) ? "not loaded; this machine shows no NVIDIA GPU"
                                           : "not loaded";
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
                    trace->driver ? describe_driver(trace->driver) : describe_no_driver(report))
        ->priority = PRIORITY_HIGH;
    list_each (driver, &trace->other_drivers)
        section_add_row(section, "", "also %s", describe_driver(driver))->priority = PRIORITY_LOW;
    /* The first line and the table have told the runtime. */
    if (!report->is_brief)
        section_add_row(section, "Runtime", "%s", describe_runtimes(report));
    section_add_row(section, "Toolkit", "%s", describe_toolkits(&trace->toolkits))->priority =
        PRIORITY_LOW;
    if (trace->gpus.count && !trace->gpu_modules.count)
        section_add_row(section, "GPU", "%s", wording_gpus(&trace->gpus))->priority = PRIORITY_HIGH;
}
