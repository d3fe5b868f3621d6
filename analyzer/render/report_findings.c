#include <string.h>

#include "base/text.h"
#include "render/phrases.h"
#include "render/report_parts.h"

enum {
    MOST_BRIEF_REASONS = 8, /* lines of a finding's "Because" that outrank the tables */
    MOST_BRIEF_FAULTS = 3,
    MOST_BRIEF_GAPS = 3,
};

enum tone tone_of_severity(enum severity severity)
{
    static const enum tone tones[] = {
        [SEVERITY_NOTE] = TONE_QUIET,
        [SEVERITY_WARNING] = TONE_WARNING,
        [SEVERITY_ERROR] = TONE_BAD,
    };
    return tones[severity];
}

static void add_lines(struct section *section, const char *label, const string_list *lines)
{
    list_each (line, lines) {
        const char *own_label = line_index ? "" : label;
        struct block *block = *line == ' ' ? section_add_preformatted(section, own_label, line)
                                           : section_add_row(section, own_label, "%s", line);
        if (line_index >= MOST_BRIEF_REASONS && block->lines.count == 1)
            block->priority = PRIORITY_LOW;
    }
}

void section_add_finding(struct section *section, const struct finding *finding, bool verbose)
{
    if (finding->saw)
        section_add_row(section, "You saw", "%s", finding->saw);
    add_lines(section, "Because", &finding->because);
    if (finding->how)
        section_add_row(section, "How", "%s", finding->how);
    if (finding->advice)
        section_add_row(section, "Fix", "%s", finding->advice)->tone = TONE_GOOD;
    if (finding->fix_commands.count) {
        struct block *commands =
            section_add_commands(section, finding->advice ? "" : "Fix", &finding->fix_commands);
        commands->tone = finding->advice ? TONE_PLAIN : TONE_GOOD;
    }
    if (verbose)
        add_lines(section, "Evidence", &finding->evidence);
    if (finding->innocent)
        section_add_paragraph(section, "Not the cause: %s", phrase_sentence(finding->innocent));
}

void report_add_cause(struct report *report)
{
    const struct verdict *verdict = &report->verdict;
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_HIGH;
    if (verdict->kind == VERDICT_FOUND) {
        const struct finding *finding = report->findings.items[0];
        section->tone = tone_of_severity(finding->severity);
        section_add_finding(section, finding, report->verbose);
        section_add_paragraph(section, "(%s: %s)", severity_name(finding->severity), finding->id)
            ->tone = TONE_QUIET;
        return;
    }
    if (verdict->saw)
        section_add_row(section, "You saw", "%s", verdict->saw);
    add_lines(section, "Evidence", &verdict->evidence);
}

static const char *heading_of(const struct finding *finding)
{
    return text_format("%s: %s [%s]", severity_name(finding->severity), finding->title, finding->id);
}

static void add_in_full(struct report *report, const struct finding *finding)
{
    struct section *section = document_add_section(&report->document, heading_of(finding));
    section->tone = tone_of_severity(finding->severity);
    section->collapsed = finding->severity == SEVERITY_NOTE;
    section_add_finding(section, finding, report->verbose);
    if (!section->blocks.count) {
        section_add_paragraph(section, "%s", section->title)->tone = section->tone;
        section->title = NULL;
    }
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
        row->tone = tone_of_severity(finding->severity);
        row->priority = others->blocks.count <= MOST_BRIEF_FAULTS ? PRIORITY_HIGH : PRIORITY_NORMAL;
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

void section_add_gaps(struct section *section, const gap_list *gaps, bool verbose)
{
    list_each (gap, gaps) {
        if (gap_index == MOST_BRIEF_GAPS && !verbose) {
            section_add_row(section, "", "-v gives %s.",
                            phrase_count(gaps->count - gap_index, "more reason"))
                ->priority = PRIORITY_HIGH;
            break;
        }
        struct block *row = section_add_row(section, gap_index ? "" : "Incomplete:", "%s",
                                            phrase_sentence(gap->detail));
        row->priority = gap_index ? PRIORITY_HIGH : PRIORITY_ALWAYS;
        row->tone = gap_index ? TONE_PLAIN : TONE_WARNING;
    }
}
