#include "views/findings.h"
#include "views/report/parts.h"

enum {
    MOST_BRIEF_FAULTS = 3
};

void report_add_cause(struct report *report)
{
    const struct verdict *verdict = &report->verdict;
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_HIGH;
    if (verdict->kind == VERDICT_FOUND) {
        const struct finding *finding = report->findings.items[0];
        section->tone = finding_tone(finding);
        section_add_finding(section, finding, report->verbose);
        section_add_paragraph(section, "(%s: %s)", severity_name(finding->severity), finding->id)
            ->tone = TONE_QUIET;
        return;
    }
    if (verdict->saw)
        section_add_row(section, "You saw", "%s", verdict->saw);
    section_add_lines(section, "Evidence", &verdict->evidence);
}

static void add_in_full(struct report *report, const struct finding *finding)
{
    document_add_finding(&report->document, finding_heading(finding), finding, PRIORITY_NORMAL,
                         report->verbose)
        ->collapsed = finding->severity == SEVERITY_NOTE;
}

static bool has_room(const struct report *report)
{
    return report->verbose || report->output->options.format != FORMAT_TEXT;
}

/* On one screen, the first has room for its reasons and each of the others gets a line. */
void report_add_faults(struct report *report, size_t first)
{
    struct section *others = NULL;
    list_each (finding, &report->findings) {
        if (finding_index < first || finding->severity == SEVERITY_NOTE)
            continue;
        if (has_room(report) || finding_index == 0) {
            add_in_full(report, finding);
            continue;
        }
        if (!others)
            others = document_add_section(&report->document, "Also found (-v gives the fixes)");
        struct block *row = section_add_row(others, severity_name(finding->severity), "%s [%s]",
                                            finding->title, finding->id);
        row->tone = finding_tone(finding);
        row->priority = others->blocks.count <= MOST_BRIEF_FAULTS ? PRIORITY_HIGH : PRIORITY_LOW;
    }
}

void report_add_notes(struct report *report)
{
    struct section *section = document_add_section(&report->document, NULL);
    list_each (finding, &report->findings) {
        if (finding->severity != SEVERITY_NOTE)
            continue;
        if (report->verbose || report->output->options.format == FORMAT_HTML)
            add_in_full(report, finding);
        else
            section_add_row(section, "note", "%s", finding->title)->tone = TONE_QUIET;
    }
}
