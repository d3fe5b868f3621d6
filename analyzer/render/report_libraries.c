/* The tables of what loaded. */
#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "render/phrases.h"
#include "render/redact.h"
#include "render/report_parts.h"
#include "render/wording.h"
#include "trace/components.h"

enum {
    FEWEST_FOLDED = 3, /* cublas and cublasLt keep a row each; cuDNN's eight parts share one */
    MOST_BRIEF_STATIC = 3,
    MOST_NAMED = 3,
};

/* What the parts of one installation have in common. */
static const char *installation_key(const struct file *file)
{
    bool is_driver = component_kind(file->component) == COMPONENT_DRIVER;
    return text_format("%s %s %d %d %s %s", text_or(component_family(file->component), ""),
                       text_or(file->version, ""), file->state,
                       is_driver && text_equal(library_label(file), "driver"),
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
    const char *owner = wording_owner(trace, file);
    /* The version has a column of its own. */
    if (file->component && file->version &&
        text_ends_with(owner, text_format(" %s", file->version)))
        owner = text_slice(owner, strlen(owner) - strlen(file->version) - 1);
    return remark ? text_format("%s (%s)", owner, remark) : owner;
}

/* On a full screen, the rows that go first are those that came with the runtime as expected. */
static bool is_minor(const struct report *report, const struct file *file)
{
    const struct file *first = report->cuda.items[0]->file;
    bool came_along = file->origin == first->origin && file->state == FILE_PRESENT &&
                      text_equal(file->environment, first->environment) &&
                      text_equal(file->toolkit, first->toolkit) && !file_is_altered(file);
    return came_along && !text_matches_any(file->component, "cudart cublas cudnn nccl cuda");
}

static void add_row(const struct report *report, struct table *table, const struct library *library,
                    size_t parts)
{
    const struct file *file = library->file;
    const char *version = text_or(file->version, "unknown");
    if (report->verbose && file->version && file->version_source)
        version = text_format("%s (%s)", version, file->version_source);
    struct table_row *row =
        table_add_row(table, row_label(file, parts), version, row_owner(report->trace, file),
                      wording_found_by(report->trace, library->load), file->path);
    row->group = enum_name(&origin_names, file->origin);
    row->minor = is_minor(report, file);
    row->tone = file->state == FILE_PRESENT ? TONE_PLAIN : TONE_WARNING;
}

static void add_static_runtimes(const struct report *report, struct table *table)
{
    file_list holders = libraries_with_static_runtime(report->trace, &report->libraries);
    list_each (file, &holders) {
        bool stands_for_rest = !report->verbose && file_index == MOST_BRIEF_STATIC;
        const char *holder = stands_for_rest ? phrase_count(holders.count - file_index, "more file")
                                             : path_name(file->path);
        const char *link = text_format("linked into %s", holder);
        if (stands_for_rest) {
            table_add_row(table, "cudart (static)", NULL, NULL, link);
            break;
        }
        table_add_row(table, "cudart (static)", text_or(file->static_cudart_version, "unknown"),
                      row_owner(report->trace, file), link, file->path)
            ->group = enum_name(&origin_names, file->origin);
    }
}

/* Wheels bundle such copies under hashed names. They get a row only if the program runs on one. */
static bool is_aside(const struct report *report, const struct library *library)
{
    const struct library *runtime = report->runtime;
    return !report->verbose && library_is_private_copy(library->file->path) && runtime &&
           !library_is_private_copy(runtime->file->path);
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
    if (copies.count)
        section_add_paragraph(section, "Private copies: %s.", phrase_list(&copies, MOST_NAMED))
            ->tone = TONE_QUIET;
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
    /* Without -v the headers end before the path, and so do the rows. */
    struct table *table = section_add_table(section, "LIBRARY", "VERSION", "FROM", "FOUND BY",
                                            report->verbose ? "PATH" : NULL, NULL);
    struct map parts = {0};
    list_each (library, &report->cuda) {
        const char *key = installation_key(library->file);
        map_put(&parts, key, (void *)((uintptr_t)map_get(&parts, key) + 1));
    }
    struct map shown = {0};
    list_each (library, &report->cuda) {
        const char *key = installation_key(library->file);
        size_t count = report->verbose ? 1 : (uintptr_t)map_get(&parts, key);
        if (!is_aside(report, library) && (map_add(&shown, key) || count < FEWEST_FOLDED))
            add_row(report, table, library, count);
    }
    add_static_runtimes(report, table);
    add_private_copies(report, section);
    if (report->trace->run.kind == RUN_SNAPSHOT)
        add_vanished(report, section);
}

static struct section *add_detail_section(struct report *report, const char *title)
{
    struct section *section = document_add_section(&report->document, title);
    section->collapsed = true;
    return section;
}

static void add_other_libraries(struct report *report)
{
    struct table *table = section_add_table(add_detail_section(report, "Other libraries"),
                                            "LIBRARY", "FROM", "FOUND BY", "PATH", NULL);
    list_each (library, &report->libraries) {
        const struct file *file = library->file;
        if (!file->component || library->repeats)
            table_add_row(table, library_label(file), row_owner(report->trace, file),
                          wording_found_by(report->trace, library->load), file->path)
                ->group = enum_name(&origin_names, file->origin);
    }
}

static void add_harmless_failures(struct report *report)
{
    struct section *section = add_detail_section(report, "Failed loads that no finding rests on");
    struct table *table = section_add_table(section, "NAME", "ASKED BY", "ERROR", NULL);
    struct map seen = {0};
    list_each (load, &report->trace->loads)
        if (load->failed && !load_was_undone(report->trace, load) && load->name &&
            findings_call_harmless(&report->findings, load) && map_add(&seen, load->name))
            table_add_row(table, path_name(load->name), path_name(load->requested_by),
                          load_error(load));
}

static void add_processes(struct report *report)
{
    struct table *table = section_add_table(add_detail_section(report, "Processes"), "PID",
                                            "PARENT", "RANK", "COMMAND", NULL);
    list_each (process, &report->trace->processes) {
        string_list command = redaction_command(report->output->redaction, &process->arguments);
        const char *rank = text_format("%" PRId64, process->rank.value);
        table_add_row(table, text_format("%d", process->pid), text_format("%d", process->ppid),
                      process->rank.known ? rank : NULL,
                      process->forked ? "(a fork)"
                      : command.count ? wording_command(&command)
                                      : process->executable);
    }
}

void report_add_details(struct report *report)
{
    add_other_libraries(report);
    add_harmless_failures(report);
    add_processes(report);
}
