/* `check`: holds traces, one at a time, against requirements and a limit on severity. */
#pragma once

#include "output/output.h"
#include "rules/finding.h"
#include "views/check/requirement.h"

struct gate_terms {
    requirement_list requirements;
    enum severity fail_on;
    string_list ignored_ids;
};

struct gate *gate_create(const struct gate_terms *terms, struct output *output);

/* Neither the trace nor the current pool need outlive these two calls. */
void gate_add(struct gate *gate, const struct trace *trace);
void gate_add_unread(struct gate *gate, const char *problem);

/* Prints the result, and returns whether the traces passed. */
bool gate_print(const struct gate *gate);
