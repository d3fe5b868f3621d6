/* The parts that the report's document is put together from. */
#pragma once

#include "output/output.h"
#include "rules/verdict.h"
#include "views/compare/job.h"
#include "views/libraries.h"

struct report {
    const struct trace *trace;
    const struct output *output;
    bool verbose;
    bool is_brief; /* text without -v, which must survive `tail -20` */
    finding_list findings;
    struct verdict verdict;
    library_list libraries;
    library_list cuda;
    const struct library *runtime; /* see report_find_runtime */
    struct document document;
};

/* The copy of cudart that the framework's own libraries bind to, else the first; may be NULL. */
const struct library *report_find_runtime(const struct report *report);
/* Says which CUDA runtime that is, where it is from, and what the framework was built for. */
const char *report_runtime_sentence(const struct report *report);

void report_set_headline(struct report *report, const struct job *job, bool incomplete);

/* The first finding, or how the run failed, without the sentence that the first line has. A brief
 * report leaves the fix for its end. */
void report_add_cause(struct report *report);
void report_add_fix(struct report *report);
/* A section for labelled rows. A brief report goes on in the last one, to save a blank line. */
struct section *report_add_rows(struct report *report);
/* The errors and warnings, from the one at `first`. */
void report_add_faults(struct report *report, size_t first);
void report_add_notes(struct report *report);
void report_add_cuda_libraries(struct report *report);
void report_add_unused(struct report *report);
/* Driver, runtime and toolkit. */
void report_add_layers(struct report *report);
void report_add_gpu_code(struct report *report);
/* What -v adds: every other library and failed load, and the processes. */
void report_add_details(struct report *report);
/* What only HTML has: the load graph, the timeline and the search trails. */
void report_add_charts(struct report *report);

/* Whether the ranks differ in something that matters more than the run's own verdict. */
bool report_odd_rank_leads(const struct job *job);
/* A sentence that names the odd rank and how it differs; NULL when all are alike. */
const char *report_odd_rank_sentence(const struct job *job);
void report_add_ranks(struct report *report, const struct job *job);
json_t *report_ranks_json(const struct job *job);
