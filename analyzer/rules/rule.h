/* All that a rule is written with. A rule is a function that reads the trace and adds findings, and
 * a row in rules/table.def. It says what is wrong and with what; blame/ says how much that
 * mattered. It sees no other rule's findings: those with one cause are merged afterwards. */
#pragma once

#include "base/escape.h"
#include "base/version.h"
#include "formats/requirements/pep440.h"
#include "graph/builds.h"
#include "graph/imports.h"
#include "rules/finding.h"
#include "words/owners.h"
#include "words/packages.h"
#include "words/phrases.h"
#include "words/reasons.h"

/* `finding` is the one being written: finding_add puts it by, and starts the next in its place. */
typedef void rule_function(const struct trace *trace, struct finding *finding);

/* Defines a rule whose body runs for each `item` of a list, with `trace` and `finding` in scope. */
// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are declared names
#define RULE(name, item, list)                                                 \
    static void name##_for(const struct trace *trace, struct finding *finding, \
                           __typeof__(*(list).items) item);                    \
    void name(const struct trace *trace, struct finding *finding)              \
    {                                                                          \
        __auto_type all = list;                                                \
        list_each (item, &all)                                                 \
            name##_for(trace, finding, item);                                  \
    }                                                                          \
    static void name##_for(__attribute__((unused)) const struct trace *trace,  \
                           struct finding *finding, __typeof__(*(list).items) item)
// NOLINTEND(bugprone-macro-parentheses)

#define ROW(id, name, rule) rule_function rule;
#include "rules/table.def"
#undef ROW

enum finding_id {
#define ROW(id, name, rule) FINDING_##id,
#include "rules/table.def"
#undef ROW
};

extern const struct enum_names finding_id_names;
/* Ended by NULL. A test applies them in other orders. */
extern rule_function *const rule_table[];
finding_list rules_apply(const struct trace *trace, rule_function *const *rules);
/* One finding for each cause, the root cause first. */
finding_list findings_merge(const struct trace *trace, finding_list findings);

/* Findings with the same id and title are one finding, so keep pids out of a title. */
#define finding_add(finding, id, harm, ...) \
    finding_start(finding, id, harm, text_format(__VA_ARGS__))
void finding_start(struct finding *finding, enum finding_id id, enum harm harm, const char *title);
#define rule_has_found(finding) ((finding)->id != NULL)
#define finding_because(finding, ...) list_push(&(finding)->because, text_format(__VA_ARGS__))
#define finding_evidence(finding, ...) \
    strings_push_unique(&(finding)->evidence, text_format(__VA_ARGS__))

/* Findings that cite the same load, concern the same subject or explain the same error have one
 * cause: the first in the table leads, and the others become its evidence. All ignore NULL. */
void finding_cite(struct finding *finding, struct load *failed_load);
void finding_concerns(struct finding *finding, enum subject_kind kind, const char *key);
void finding_explains(struct finding *finding, const struct run_error *error);
/* Cites a load that has a diagnosis, and the dependencies that failed with it. */
void finding_cite_request(struct finding *finding, const struct load *load);

/* For wording that depends on it, once the fault is described. */
bool finding_is_note(const struct finding *finding);

#define TOPIC_NO_GPU "the program got no GPU"
#define TOPIC_KERNEL_FAILED "a kernel could not be loaded"
/* In one sentence, before "and 4 more". */
#define MOST_NAMED 3
