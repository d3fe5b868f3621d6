/* Ties a failed load to the error that came of it. */
#include "blame/impact.h"
#include "knowledge/providers.h"

/* An error with none of these does not say that a package failed to load its native part. */
static const char words_of_loading[] = "ImportError* *operator*exist* *[Ee]xtension* *C++* "
                                       "*[!a-z]load[!_]* *_OpNamespace* *[.']_C* *librar*";

/* The names of what was asked for, and of what was missing or wanting in it. */
static string_list names_involved(const struct load *load)
{
    const struct load_diagnosis *diagnosis = load->diagnosis;
    string_list names = texts_of(provider, diagnosis->providers, provider->name);
    list_extend(&names, texts_of(library, diagnosis->missing_libraries, path_name(library->name)));
    list_extend(&names, texts_of(damaged, diagnosis->damaged_files, path_name(damaged->path)));
    list_push(&names, path_name(load->name));
    return names;
}

/* "libfoo.so" is not quoted by a message about libfoo.so.1 or xlibfoo.so. */
static bool quotes_library(const char *message, const char *name)
{
    for (const char *at = message; text_starts_with(name, "lib") && (at = strstr(at, name)); at++)
        if ((at == message || strchr(" \n\t/'\"(`", at[-1])) &&
            !text_matches(at + strlen(name), ".[0-9]*"))
            return true;
    return false;
}

static bool is_quoted(const char *message, const struct load *load)
{
    const struct missing_symbol *symbol = list_first(&load->diagnosis->missing_symbols);
    return (load->error && text_contains(message, load->error)) ||
           (symbol && text_contains(message, text_format("symbol: %s", symbol->name))) ||
           (!load->recovered && any_of(name, names_involved(load), quotes_library(message, name)));
}

bool load_is_first_of_package(const struct process *process, const struct load *load)
{
    const char *package = source_import_name(load->path);
    return process && package &&
           load == first_of(earlier, process->loads,
                            text_equal(source_import_name(earlier->path), package));
}

static bool names_family(const char *text, const char *name)
{
    const char *family = text_or(maybe(library_provider_of(name), title), library_family(name));
    return family && !library_is_of_driver(name) && strcasestr(text, family);
}

/* A framework often words a failed load its own way: "the cuSPARSE library was not found". A
 * package may also hide the loader's error, and then fail to import. */
static bool is_alluded_to(const struct process *process, const struct run_error *error,
                          const struct load *load)
{
    const char *text = text_format("%s: %s", error->type, error->message);
    const char *package = source_import_name(load->path), *file = path_name(load->path);
    bool is_of_loading = text_matches_any(text_or(text_before(text, ". "), text), words_of_loading);
    if (package && is_of_loading &&
        text_contains(text, text_format("'%.*s'", (int)strcspn(file, "."), file)))
        return true;
    bool broke_import = !text_equal(error->type, "ModuleNotFoundError") &&
                        text_equal(source_import_name(error->import), package);
    if (package && (broke_import || (is_of_loading && strcasestr(text, package))) &&
        load_is_first_of_package(process, load))
        return true;
    return (is_of_loading || strcasestr(text, "not found") || strcasestr(text, "NOT_INITIALIZED") ||
            load->diagnosis->providers.count) &&
           any_of(name, names_involved(load), names_family(text, name));
}

const struct run_error *error_of_load(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    bool was_wanted = !load->recovered && !library_is_tried_only(load->name);
    list_each (error, &ending_of(trace)->errors) {
        /* A parent may report its worker's failure, and a forked worker its parent's. */
        const struct process *other = trace_process(trace, error->process);
        bool is_stranger = process && other && other != process && other->id != process->parent &&
                           other->parent != process->id;
        if (!is_stranger && error->chain->time_ns >= load->time_ns &&
            (is_quoted(error->message, load) ||
             (was_wanted && is_alluded_to(process, error, load))))
            return error;
    }
    return NULL;
}
