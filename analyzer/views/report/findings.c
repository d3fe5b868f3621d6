#include "views/findings.h"
#include "views/report/parts.h"

enum {
    MOST_BRIEF_FAULTS = 2
};

struct section *report_add_rows(struct report *report)
{
    struct section *last = list_last(&report->document.sections);
    const struct block *block = last ? list_last(&last->blocks) : NULL;
    if (!report->is_brief || !block || last->title || !block->label)
        return document_add_section(&report->document, NULL);
    last->priority = PRIORITY_NORMAL;
    return last;
}

void report_add_cause(struct report *report)
{
    const struct verdict *verdict = &report->verdict;
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_HIGH;
    if (verdict->kind == VERDICT_FOUND) {
        const struct finding *finding = report->findings.items[0];
        section->tone = finding_tone(finding);
        if (report->is_brief) {
            section_add_reasons(section, finding, false);
            return;
        }
        section_add_finding(section, finding, report->verbose);
        section_add_paragraph(section, "(%s: %s)", severity_name(finding->severity), finding->id)
            ->tone = TONE_QUIET;
        return;
    }
    section_add_symptom(section, verdict->saw, report->verbose);
    section_add_lines(section, "Evidence", &verdict->evidence);
}

void report_add_fix(struct report *report)
{
    if (!report->is_brief || report->verdict.kind != VERDICT_FOUND)
        return;
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_ALWAYS;
    section_add_fix(section, &report->findings.items[0]->fix);
}

static void add_in_full(struct report *report, const struct finding *finding)
{
    document_add_finding(&report->document, finding_heading(finding), finding, PRIORITY_NORMAL,
                         report->verbose)
        ->collapsed = finding->severity == SEVERITY_NOTE;
}

/* On one screen, the first has room for its reasons and each of the others gets a line. */
void report_add_faults(struct report *report, size_t first)
{
    struct section *others = NULL;
    size_t shown = 0;
    list_each (finding, &report->findings) {
        if (finding_index < first || finding->severity == SEVERITY_NOTE)
            continue;
        if (!report->is_brief || finding_index == 0) {
            add_in_full(report, finding);
            continue;
        }
        if (!others)
            others = report_add_rows(report);
        struct block *row =
            section_add_row(others, shown ? "" : "Also", "%s", finding_heading(finding));
        row->tone = finding_tone(finding);
        row->priority = ++shown <= MOST_BRIEF_FAULTS ? PRIORITY_HIGH : PRIORITY_LOW;
    }
}

void report_add_notes(struct report *report)
{
    struct section *section = report_add_rows(report);
    section->priority = PRIORITY_LOW;
    list_each (finding, &report->findings) {
        if (finding->severity != SEVERITY_NOTE)
            continue;
        if (report->verbose || report->output->options.format == FORMAT_HTML)
            add_in_full(report, finding);
        else
            section_add_row(section, "note", "%s", finding->title)->tone = TONE_QUIET;
    }
}
