#include "views/doctor/coverage.h"

#include "base/path.h"
#include "base/text.h"
#include "words/phrases.h"

enum {
    NAMES_IN_A_SENTENCE = 6
};

static size_t package_count(const struct trace *trace)
{
    const struct examination *examination = trace->examination;
    const struct environment *environment =
        examination ? trace_environment(trace, examination->environment) : NULL;
    return environment ? environment->packages.count : 0;
}

/* The frameworks, and what is built on them. */
static string_list imported_names(const struct trace *trace)
{
    string_list names = {0};
    list_each (framework, &trace->frameworks)
        if (framework->imported && !trace->run.is_static)
            strings_push_unique(&names, framework->name);
    list_each (extension, &trace->extensions) {
        const struct process *process = trace_process(trace, extension->process);
        if (process && !process->rehearsed && extension->libraries.count)
            strings_push_unique(&names, extension->name);
    }
    return names;
}

bool coverage_is_any(const struct trace *trace)
{
    const struct examination *examination = trace->examination;
    return imported_names(trace).count ||
           (examination && (examination->binary_count || examination->gpu_binaries.count));
}

string_list coverage_tried(const struct trace *trace)
{
    string_list lines = {0}, imported = imported_names(trace);
    if (trace->examination)
        list_push(&lines,
                  text_format("The requirements of %s, and the needs of %s.",
                              phrase_count(package_count(trace), "package"),
                              phrase_count((size_t)trace->examination->binary_count, "binary")));
    bool used_gpu = trace->gpu_modules.count > 0;
    if (imported.count)
        list_push(&lines,
                  text_format("Importing %s%s.", phrase_list(&imported, NAMES_IN_A_SENTENCE),
                              used_gpu ? ", and a little work on the GPU" : ""));
    return lines;
}

static const char *loose_ends_sentence(const struct trace *trace)
{
    string_list ends = {0};
    struct map seen = {0};
    list_each (end, &trace->examination->loose_ends) {
        const struct package *package = trace_package(trace, end->package);
        const char *name = package ? package->name : path_name(end->path);
        if (map_add(&seen, name))
            list_push(&ends, text_format("%s (%s)", name,
                                         text_contains(end->lacks, ".so") ? path_name(end->lacks)
                                                                          : "a symbol"));
    }
    return ends.count ? text_format("Whether these need their parts that would not load: %s.",
                                    phrase_list(&ends, NAMES_IN_A_SENTENCE))
                      : NULL;
}

string_list coverage_left_out(const struct trace *trace)
{
    string_list lines = {0};
    const struct examination *examination = trace->examination;
    if (!examination) {
        list_push(&lines, "Its packages, since no site-packages folder was found.");
        return lines;
    }
    if (examination->python_problem)
        list_push(&lines, text_format("The system's libraries, since its Python cannot start here: "
                                      "%s.",
                                      examination->python_problem));
    if (trace->run.is_static)
        list_push(&lines, "Importing anything, or using a GPU: these are predictions.");
    else if (!trace->gpu_modules.count && examination->gpu_binaries.count)
        list_push(&lines, "Using a GPU: what is said of GPUs is a prediction.");
    strings_push_unique(&lines, loose_ends_sentence(trace));
    return lines;
}
