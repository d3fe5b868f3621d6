/* What a rule is written with. A rule is a function that reads the trace and adds findings, and a
 * row in rules/table.def. It says what is wrong and with what; blame/ says how much that mattered.
 * It sees no other rule's findings: those with one cause are merged afterwards. */
#pragma once

#include "rules/finding.h"

typedef void rule_function(const struct trace *trace, finding_list *findings);

#define ROW(id, name, rule) rule_function rule;
#include "rules/table.def"
#undef ROW

enum finding_id {
#define ROW(id, name, rule) FINDING_##id,
#include "rules/table.def"
#undef ROW
};

extern const struct enum_names finding_id_names;

/* Findings with the same id and title are one finding, so keep pids out of a title. */
PRINTF_LIKE(4)
struct finding *finding_add(finding_list *findings, enum finding_id id, enum harm harm,
                            const char *title_format, ...);

/* Adds what would explain any fault of its subjects. It takes their severity, and is dropped when
 * there is none, unless it is given a harm of its own. */
struct finding *finding_add_cause(finding_list *findings, enum finding_id id, const char *title);

PRINTF_LIKE(2) void finding_because(struct finding *finding, const char *format, ...);
PRINTF_LIKE(2) void finding_evidence(struct finding *finding, const char *format, ...);

/* Findings that cite the same load, or concern the same subject, have one cause: the first in the
 * table leads, and the others become its evidence. Both ignore NULL. */
void finding_cite(struct finding *finding, struct load *failed_load);
void finding_concerns(struct finding *finding, enum subject_kind kind, const char *key);
/* Cites a load that has a diagnosis, and the others that failed with it. */
void finding_cite_request(struct finding *finding, const struct trace *trace,
                          const struct load *load);

/* For wording that depends on it, once the fault is described. */
enum severity finding_severity(const struct trace *trace, const struct finding *finding);

#define TOPIC_NO_GPU "the program got no GPU"
#define TOPIC_KERNEL_FAILED "a kernel could not be loaded"
