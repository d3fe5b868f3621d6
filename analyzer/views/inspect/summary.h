/* The sentences that inspect's answer opens with. */
#pragma once

#include "facts/gpu_code/survey.h"
#include "output/document.h"

/* The first line. */
void summary_set_verdict(struct document *document, const struct survey *survey);
/* What the verdict rests on, and what to do about it. */
void summary_add_advice(struct section *section, const struct survey *survey);
