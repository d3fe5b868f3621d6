#include "blame/quotes.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "blame/impact.h"
#include "knowledge/components.h"
#include "knowledge/providers.h"

/* An error with none of these does not say that a package failed to load its native part. */
static const char words_of_loading[] = "ImportError* *operator*exist* *[Ee]xtension* *C++* "
                                       "*[!a-z]load[!_]* *_OpNamespace* *[.']_C* *librar*";

/* The names of what was asked for, and of what was missing or wanting in it. */
static string_list names_involved(const struct load *load)
{
    string_list names = {0};
    list_push(&names, path_name(load->name));
    list_each (library, &load->diagnosis->missing_libraries)
        list_push(&names, path_name(library->name));
    list_each (damaged, &load->diagnosis->damaged_files)
        list_push(&names, path_name(damaged->path));
    list_each (provider, &load->diagnosis->providers)
        list_push(&names, provider->name);
    return names;
}

/* "libfoo.so" is not quoted by a message about libfoo.so.1 or xlibfoo.so. */
static bool quotes_name(const char *message, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = message; at && length && (at = strstr(at, name)); at++)
        if ((at == message || strchr(" \n\t/'\"(`", at[-1])) &&
            !(at[length] == '.' && at[length + 1] >= '0' && at[length + 1] <= '9'))
            return true;
    return false;
}

static bool is_quoted(const struct run_error *error, const struct load *load)
{
    if (load->error && text_contains(error->message, load->error))
        return true;
    const struct missing_symbol *symbol = list_first(&load->diagnosis->missing_symbols);
    if (symbol && text_contains(error->message, text_format("symbol: %s", symbol->name)))
        return true;
    string_list names = names_involved(load);
    list_each (name, &names)
        if (!load->recovered && text_starts_with(name, "lib") && quotes_name(error->message, name))
            return true;
    return false;
}

bool load_is_of_package(const struct load *load)
{
    return source_import_name(load->path) != NULL;
}

bool load_is_first_of_package(const struct process *process, const struct load *load)
{
    const char *package = source_import_name(load->path);
    list_each (earlier, &process->loads)
        if (text_equal(source_import_name(earlier->path), package))
            return earlier == load;
    return false;
}

static bool names_its_package(const struct process *process, const char *text,
                              const struct load *load)
{
    const char *package = source_import_name(load->path), *name = path_name(load->path);
    if (!package)
        return false;
    return text_contains(text, text_format("'%s'", text_slice(name, strcspn(name, ".")))) ||
           (process && strcasestr(text, package) && load_is_first_of_package(process, load));
}

/* A framework often words a failed load its own way: "the cuSPARSE library was not found". */
static bool is_alluded_to(const struct process *process, const struct run_error *error,
                          const struct load *load)
{
    const char *text = text_format("%s: %s", error->type, error->message);
    const char *first_sentence = text_or(text_before(text, ". "), text);
    const struct load_diagnosis *diagnosis = load->diagnosis;
    bool speaks_of_loading = text_matches_any(first_sentence, words_of_loading);
    if (speaks_of_loading && names_its_package(process, text, load))
        return true;
    if (!speaks_of_loading && !strcasestr(text, "not found") && !diagnosis->providers.count &&
        !strcasestr(text, "NOT_INITIALIZED"))
        return false;
    string_list names = names_involved(load);
    list_each (name, &names) {
        const struct library_provider *provider = library_provider_of(name);
        const char *family = provider ? provider->title : component_family(library_component(name));
        if (family && !library_is_of_driver(name) && strcasestr(text, family))
            return true;
    }
    return false;
}

/* A package hid the loader's error, and then failed to import. */
static bool broke_its_import(const struct process *process, const struct run_error *error,
                             const struct load *load)
{
    return process && load_is_of_package(load) && !text_equal(error->type, "ModuleNotFoundError") &&
           text_equal(source_import_name(error_import(error)), source_import_name(load->path)) &&
           load_is_first_of_package(process, load);
}

static bool speaks_of(const struct process *process, const struct run_error *error,
                      const struct load *load)
{
    return is_quoted(error, load) ||
           (!load->recovered && !library_is_tried_only(load->name) &&
            (is_alluded_to(process, error, load) || broke_its_import(process, error, load)));
}

const struct run_error *error_of_load(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    list_each (error, &ending_of(trace)->errors) {
        /* A parent may report its worker's failure, and a forked worker its parent's. */
        const struct process *other = trace_process(trace, error->process);
        bool is_stranger = process && other && other != process && other->id != process->parent &&
                           other->parent != process->id;
        if (!is_stranger && error->chain->time_ns >= load->time_ns &&
            speaks_of(process, error, load))
            return error;
    }
    return NULL;
}
