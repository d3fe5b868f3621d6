/* The table of the CUDA libraries that loaded. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "views/report/parts.h"
#include "views/wording.h"
#include "words/owners.h"
#include "words/phrases.h"
#include "words/reasons.h"

enum {
    FEWEST_FOLDED = 3, /* cublas and cublasLt keep a row each; cuDNN's eight parts share one */
    MOST_NAMED = 3,
    MOST_NAMED_COMPANIONS = 5,
};

/* What the parts of one installation have in common. */
static const char *installation_key(const struct file *file)
{
    bool is_driver = text_equal(file->component, DRIVER_COMPONENT);
    return text_format("%s %s %d %d %s %s", text_or(component_family(file->component), ""),
                       text_or(file->version, ""), file->state, is_driver,
                       text_or(file->package, ""), path_parent(file->path));
}

static const char *row_label(const struct file *file, size_t parts)
{
    const char *label = library_label(file);
    if (parts >= FEWEST_FOLDED)
        return text_format("%s +%zu parts", label, parts - 1);
    return library_is_private_copy(file->path) ? text_format("%s (private)", label) : label;
}

static const char *row_owner(const struct trace *trace, const struct file *file)
{
    const char *remark = file_is_altered(file) ? "altered" : wording_state(file);
    const char *owner = words_origin_briefly(trace, file);
    return remark ? text_format("%s (%s)", owner, remark) : owner;
}

/* It came with the runtime as expected, and is not one of those that people ask about. */
static bool is_minor(const struct report *report, const struct file *file)
{
    const struct file *first = report->cuda.items[0]->file;
    bool came_along = file != first && file->origin == first->origin &&
                      (file->package || file->toolkit ||
                       text_equal(path_parent(file->path), path_parent(first->path))) &&
                      file->state == FILE_PRESENT &&
                      text_equal(file->environment, first->environment) &&
                      text_equal(file->toolkit, first->toolkit) && !file_is_altered(file);
    return came_along && !text_matches_any(file->component, "cudart cublas cudnn nccl cuda");
}

/* A brief row names the package whose RPATH it was, which is shorter and means more. */
static const char *row_reason(const struct report *report, const struct load *load)
{
    const struct package *owner = trace_owner(report->trace, load->tag_owner);
    const char *reason = words_found_by(report->trace, load);
    return report->is_brief && owner ? text_replace(reason, path_name(load->tag_owner), owner->name)
                                     : reason;
}

static void add_companions(const struct report *report, struct section *section,
                           const string_list *names)
{
    const struct file *first = report->cuda.items[0]->file;

    section_add_paragraph(section, "Also from %s: %s.",
                          first->environment ? words_installer(report->trace, first) : "there",
                          phrase_list(names, MOST_NAMED_COMPANIONS));
}

static void add_row(const struct report *report, struct table *table, const struct library *library,
                    size_t parts)
{
    const struct file *file = library->file;
    const struct driver *driver = report->trace->driver;
    bool is_stub = driver && driver->kind == DRIVER_STUB && text_equal(driver->path, file->path);
    const char *version = is_stub ? "stub" : text_or(file->version, "unknown");
    if (report->verbose && file->version && file->version_source)
        version = text_format("%s (%s)", version, file->version_source);
    struct table_row *row =
        table_add_row(table, row_label(file, parts), version, row_owner(report->trace, file),
                      row_reason(report, library->load), file->path);
    row->group = enum_name(&origin_names, file->origin);

    row->tone = file->state == FILE_PRESENT ? TONE_PLAIN : TONE_WARNING;
}

static void count_key(struct map *counts, const char *key)
{
    if (!map_has(counts, key))
        map_put(counts, key, NEW(size_t));
    ++*(size_t *)map_get(counts, key);
}

static const char *static_key(const struct report *report, const struct file *file)
{
    return text_format("%s %s", text_or(file->static_cudart_version, ""),
                       report->verbose ? file->path : words_origin(report->trace, file));
}

/* The files of one owner that hold the same version share a row. */
static void add_static_runtimes(const struct report *report, struct table *table)
{
    file_list holders = libraries_with_static_runtime(report->trace, &report->libraries);
    struct map counts = {0}, shown = {0};
    list_each (file, &holders)
        count_key(&counts, static_key(report, file));
    list_each (file, &holders) {
        const char *key = static_key(report, file);
        if (!map_add(&shown, key))
            continue;
        size_t others = *(size_t *)map_get(&counts, key) - 1;
        const char *link = text_format("linked into %s%s", path_name(file->path),
                                       others ? text_format(" and %zu more", others) : "");
        struct table_row *row =
            table_add_row(table, "cudart (static)", text_or(file->static_cudart_version, "unknown"),
                          row_owner(report->trace, file), link, file->path);
        row->group = enum_name(&origin_names, file->origin);
        row->minor = report->runtime != NULL;
    }
}

/* Wheels bundle such copies under hashed names. They get a row only if the program runs on one. */
static bool is_aside(const struct report *report, const struct library *library)
{
    const struct library *runtime = report->runtime;
    return !report->verbose && library_is_private_copy(library->file->path) && runtime &&
           !library_is_private_copy(runtime->file->path);
}

/* The driver's compiler, NVML and the like say nothing new while they are of its own release. */
static bool goes_with_driver(const struct report *report, const struct file *file)
{
    const struct driver *driver = report->trace->driver;
    return !report->verbose && component_kind(file->component) == COMPONENT_DRIVER && driver &&
           !text_equal(file->component, DRIVER_COMPONENT) && file->state == FILE_PRESENT &&
           text_equal(file->version, driver->version);
}

static void add_private_copies(const struct report *report, struct section *section)
{
    string_list copies = {0};
    list_each (library, &report->cuda) {
        const struct file *file = library->file;
        const struct package *package = trace_package(report->trace, file->package);
        if (is_aside(report, library))
            strings_push_unique(&copies,
                                text_format("%s%s%s in %s", file->component,
                                            file->version ? " " : "", text_or(file->version, ""),
                                            package ? package->name : path_parent(file->path)));
    }
    if (!copies.count)
        return;
    struct block *line =
        section_add_paragraph(section, "Private copies: %s.", phrase_list(&copies, MOST_NAMED));
    line->tone = TONE_QUIET;
    line->priority = PRIORITY_LOW;
}

/* A run deletes its temporary libraries as a matter of course, but a live process should know. */
static void add_vanished(const struct report *report, struct section *section)
{
    list_each (library, &report->libraries) {
        const struct file *file = library->file;
        bool is_gone = file->state == FILE_DELETED || file->state == FILE_REPLACED;
        if (is_gone && !file->component && !library->repeats)
            section_add_paragraph(section, "%s was %s.", file->path, wording_state(file))->tone =
                TONE_WARNING;
    }
}

void report_add_cuda_libraries(struct report *report)
{
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_HIGH;
    /* Without -v the headers end before the path, and so do the rows. */
    struct table *table = section_add_table(section, "LIBRARY", "VERSION", "FROM", "FOUND BY",
                                            report->verbose ? "PATH" : NULL, NULL);
    if (!report->runtime)
        add_static_runtimes(report, table);
    struct map parts = {0};
    list_each (library, &report->cuda)
        count_key(&parts, installation_key(library->file));
    struct map shown = {0};
    string_list companions = {0};
    list_each (library, &report->cuda) {
        const char *key = installation_key(library->file);
        size_t count = report->verbose ? 1 : *(size_t *)map_get(&parts, key);
        if (is_aside(report, library) || goes_with_driver(report, library->file))
            continue;
        if (report->is_brief && is_minor(report, library->file)) {
            /* cuDNN's row stands for its parts. */
            if (!text_starts_with(library->file->component, "cudnn"))
                strings_push_unique(&companions, library->file->component);
        } else if (map_add(&shown, key) || count < FEWEST_FOLDED)
            add_row(report, table, library, count);
    }
    if (report->runtime)
        add_static_runtimes(report, table);
    if (companions.count)
        add_companions(report, section, &companions);
    add_private_copies(report, section);
    if (report->trace->run.kind == RUN_SNAPSHOT)
        add_vanished(report, section);
}
