/* The answers for machines, as parts of doctor's document and of its JSON. */
#pragma once

#include "output/output.h"
#include "rules/machines/assessment.h"

/* "runs on 2 of 3 machines", to follow the environment's name. */
const char *machines_verdict(const assessment_list *assessments);

/* A line for each machine. `is_broken`: there is an error that has nothing to do with machines. */
void machines_add_table(struct document *document, const assessment_list *assessments,
                        bool is_broken);
/* Packages against machines. */
void machines_add_grid(struct document *document, const assessment_list *assessments);

/* "It needs sm_70 to sm_120, and driver 525 or later."; NULL with no GPU code. */
const char *support_sentence(const struct support *support);

json_t *machines_json(const assessment_list *assessments);
json_t *support_json(const struct support *support);
