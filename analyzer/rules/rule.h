/* What a rule is written with. A rule is a function that reads the trace and adds findings, and a
 * row in rules/table.c. It need not know about other rules, nor about its own earlier findings:
 * those with one cause are merged afterwards. */
#pragma once

#include "rules/finding.h"
#include "rules/ids.h"

typedef void rule_function(const struct trace *trace, finding_list *findings);

/* Findings with the same id and title are one finding, so keep pids out of a title. */
PRINTF_LIKE(4)
struct finding *finding_add(finding_list *findings, enum finding_id id, enum severity severity,
                            const char *title_format, ...);

PRINTF_LIKE(2) void finding_because(struct finding *finding, const char *format, ...);
PRINTF_LIKE(2) void finding_evidence(struct finding *finding, const char *format, ...);

/* Findings that cite the same load, or concern the same subject, have one cause: the first in
 * `enum finding_id` leads, and the others become its evidence. Both ignore NULL. */
void finding_cite(struct finding *finding, struct load *failed_load);
/* Cites a load that has a diagnosis, and the others that failed with it. */
void finding_cite_request(struct finding *finding, const struct trace *trace,
                          const struct load *load);
/* `subject` is the real path of the faulty file, the record of the faulty package, or one of the
 * symptoms below. */
void finding_concerns(struct finding *finding, const char *subject);

#define SUBJECT_NO_GPU "the program got no GPU"
#define SUBJECT_KERNEL_FAILED "a kernel could not be loaded"

/* The most severe finding so far that concerns `subject`; NULL when there is none. */
struct finding *findings_about(const finding_list *findings, const char *subject);

/* Adds the deeper cause of an earlier finding, which will become its evidence. */
struct finding *finding_add_cause(finding_list *findings, const struct finding *effect,
                                  enum finding_id id, const char *title);
