#include "views/findings.h"

#include "base/text.h"
#include "words/phrases.h"

enum {
    LONGEST_BRIEF_SYMPTOM = 200,
    MOST_BRIEF_REASONS = 4, /* lines under one label that outrank the rest of a screen */
    MOST_BRIEF_GAPS = 2,
};

enum tone finding_tone(const struct finding *finding)
{
    static const enum tone tones[] = {
        [SEVERITY_NOTE] = TONE_QUIET,
        [SEVERITY_WARNING] = TONE_WARNING,
        [SEVERITY_ERROR] = TONE_BAD,
    };
    return tones[finding->severity];
}

const char *finding_heading(const struct finding *finding)
{
    return text_format("%s: %s [%s]", severity_name(finding->severity), finding->title,
                       finding->id);
}

void section_add_lines(struct section *section, const char *label, const string_list *lines)
{
    list_each (line, lines) {
        const char *own_label = line_index ? "" : label;
        struct block *block = *line == ' ' ? section_add_preformatted(section, own_label, line)
                                           : section_add_row(section, own_label, "%s", line);
        if (line_index >= MOST_BRIEF_REASONS && block->lines.count == 1)
            block->priority = PRIORITY_NORMAL;
    }
}

void section_add_symptom(struct section *section, const char *saw, bool verbose)
{
    if (!saw)
        return;
    const char *shown = verbose ? saw : phrase_shorten(saw, LONGEST_BRIEF_SYMPTOM);
    struct block *row = section_add_row(section, "You saw", "%s", shown);
    row->priority = section->priority == PRIORITY_HIGH ? PRIORITY_ALWAYS : section->priority;
}

void section_add_reasons(struct section *section, const struct finding *finding, bool verbose)
{
    section_add_symptom(section, finding->saw, verbose);
    section_add_lines(section, "Because", &finding->because);
    if (finding->is_inferred)
        section_add_row(section, "Inferred",
                        "No error names this fault, but nothing points elsewhere.")
            ->priority = PRIORITY_ALWAYS;
    if (finding->how)
        section_add_row(section, "How", "%s", finding->how)->priority = PRIORITY_NORMAL;
    if (finding->innocent && !finding->is_inferred)
        section_add_row(section, "", "Not the cause: %s", phrase_sentence(finding->innocent))
            ->priority = PRIORITY_NORMAL;
    if (verbose)
        section_add_lines(section, "Evidence", &finding->evidence);
}

void section_add_fix(struct section *section, const struct fix *fix)
{
    if (fix->advice)
        section_add_row(section, "Fix", "%s", fix->advice)->tone = TONE_GOOD;
    if (fix->commands.count)
        section_add_commands(section, fix->advice ? "" : "Fix", &fix->commands)->tone =
            fix->advice ? TONE_PLAIN : TONE_GOOD;
}

void section_add_finding(struct section *section, const struct finding *finding, bool verbose)
{
    section_add_reasons(section, finding, verbose);
    section_add_fix(section, &finding->fix);
}

struct section *document_add_finding(struct document *document, const char *title,
                                     const struct finding *finding, enum priority priority,
                                     bool verbose)
{
    struct section *section = document_add_section(document, title);
    section->tone = finding_tone(finding);
    section->priority = priority;
    section_add_finding(section, finding, verbose);
    /* A section with only a title would not be printed. */
    if (!section->blocks.count) {
        section_add_paragraph(section, "%s", title)->tone = section->tone;
        section->title = NULL;
    }
    return section;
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
        struct block *row = section_add_row(section, gap_index ? "" : "Incomplete", "%s",
                                            phrase_sentence(gap->detail));
        row->priority = gap_index ? PRIORITY_HIGH : PRIORITY_ALWAYS;
        row->tone = gap_index ? TONE_PLAIN : TONE_WARNING;
    }
}
