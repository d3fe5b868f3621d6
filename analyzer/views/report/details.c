/* What -v adds to the report. */
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "output/redact.h"
#include "views/report/parts.h"
#include "views/wording.h"
#include "words/owners.h"
#include "words/reasons.h"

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
            table_add_row(table, library_label(file), words_origin(report->trace, file),
                          words_found_by(report->trace, library->load), file->path)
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
