/* The report as JSON (docs/json.md), built up a trace at a time. */
#pragma once

#include "output/output.h"
#include "rules/finding.h"

/* Takes nothing from the pool, so each trace can be freed once it is added. */
struct json_report {
    json_t *root;
    json_t *rows; /* the rows of its lists by what makes them distinct */
    bool has_failure;
};

struct json_report json_report_create(void);
void json_report_add(struct json_report *report, const struct trace *trace,
                     const finding_list *findings, const struct output *output);
/* Returns the report's JSON, which the caller then owns. */
json_t *json_report_finish(struct json_report *report, const char *verdict, const gap_list *gaps);
