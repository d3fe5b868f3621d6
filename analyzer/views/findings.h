/* Findings and gaps as parts of a document, the same in every command. */
#pragma once

#include "output/document.h"
#include "rules/finding.h"

enum tone finding_tone(const struct finding *finding);

/* "error: The title. [the-id]". */
const char *finding_heading(const struct finding *finding);

/* The rows that say what a finding rests on and how to fix it. */
void section_add_finding(struct section *section, const struct finding *finding, bool verbose);

/* Its parts. */
void section_add_symptom(struct section *section, const char *saw, bool verbose);
void section_add_reasons(struct section *section, const struct finding *finding, bool verbose);
void section_add_fix(struct section *section, const struct fix *fix);
/* The same as a section of its own, under `title`. */
struct section *document_add_finding(struct document *document, const char *title,
                                     const struct finding *finding, enum priority priority,
                                     bool verbose);

/* Rows under one label. A line that starts with a space is preformatted. */
void section_add_lines(struct section *section, const char *label, const string_list *lines);

/* Says why a trace is incomplete. The first reason is shown however little room there is. */
void section_add_gaps(struct section *section, const gap_list *gaps, bool verbose);
