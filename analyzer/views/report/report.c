#include "views/report/report.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "output/redact.h"
#include "views/compare/rank_slices.h"
#include "views/findings.h"
#include "views/report/json.h"
#include "views/report/parts.h"
#include "views/wording.h"
#include "words/phrases.h"

enum {
    /* With the blank line that sets it off from the program's output, it fits `tail -20`. */
    BRIEF_LINES = 19
};

struct merged_report {
    struct output *output;
    struct job *job;
    struct json_report json;
    gap_list gaps;
    size_t trace_count;
};

static struct report *report_create(const struct trace *trace, const struct output *output)
{
    struct report *report = NEW(struct report);
    *report = (struct report){
        .trace = trace,
        .output = output,
        .verbose = output->options.verbose,
        .is_brief = !output->options.verbose && output->options.format == FORMAT_TEXT,
        .findings = rules_diagnose(trace),
        .libraries = libraries_of(trace),
        .document.line_limit = BRIEF_LINES,
    };
    report->verdict = rules_verdict(trace, &report->findings);
    report->cuda = libraries_of_cuda(&report->libraries);
    report->runtime = report_find_runtime(report);
    return report;
}

static bool tells_of_trouble(const struct report *report)
{
    return report->verdict.kind == VERDICT_FOUND || report->verdict.kind == VERDICT_UNEXPLAINED;
}

static void add_story(struct report *report, const struct merged_report *merged)
{
    bool rank_leads = report_odd_rank_leads(merged->job);
    enum verdict_kind kind = report->verdict.kind;
    if (rank_leads) {
        report_add_ranks(report, merged->job);
        struct section *section = document_add_section(&report->document, NULL);
        section->priority = PRIORITY_HIGH;
        if (merged->trace_count > 1)
            section_add_paragraph(section, "What follows is from the trace of %s.",
                                  rank_name(job_telling_rank(merged->job)));
        if (kind != VERDICT_HEALTHY)
            section_add_paragraph(section, "%s", phrase_sentence(report->verdict.sentence))->tone =
                TONE_BAD;
    }
    report_add_cause(report);
    report_add_faults(report, kind == VERDICT_FOUND);
    if (!rank_leads)
        report_add_ranks(report, merged->job);

    struct section *section = document_add_section(&report->document, NULL);
    section_add_gaps(section, &merged->gaps, report->verbose);
    /* It would only distract from a cause that is known. */
    bool is_known = kind == VERDICT_FOUND && ending_of(report->trace)->is_troubled;
    if ((rank_leads || tells_of_trouble(report)) && !(is_known && report->is_brief))
        section_add_paragraph(section, "%s", report_runtime_sentence(report))->priority =
            PRIORITY_LOW;
}

static void add_run_facts(const struct report *report, struct section *section)
{
    const struct run *run = &report->trace->run;
    string_list command = redaction_command(report->output->redaction, &run->command);
    if (command.count && run->kind != RUN_DOCTOR)
        section_add_preformatted(section, "Command", wording_command(&command));
    if (wording_exit(run))
        section_add_row(section, "Ended", "%s, after %s", wording_exit(run),
                        phrase_duration(run->duration_ns));
    if (run->machine && run->kernel)
        section_add_row(section, "System", "%s, Linux %s, glibc %s%s%s", run->machine, run->kernel,
                        text_or(run->glibc, "unknown"), run->host ? ", on " : "",
                        text_or(run->host, ""));
}

static void add_footer(struct report *report)
{
    struct section *section = document_add_section(&report->document, NULL);
    section->priority = PRIORITY_ALWAYS;
    section->joined = report->is_brief;
    const struct finding *first = list_first(&report->findings);
    if (report->is_brief && report->verdict.kind == VERDICT_FOUND)
        section_add_paragraph(section, "(%s: %s) -v shows the evidence.",
                              severity_name(first->severity), first->id)
            ->tone = TONE_QUIET;
    if (report->is_brief && report->verdict.kind == VERDICT_UNEXPLAINED)
        section_add_paragraph(section, "(For the libraries that loaded, add -v.)")->tone =
            TONE_QUIET;
    if (report->trace->run.kind == RUN_SNAPSHOT)
        section_add_paragraph(section, "Read from /proc: reasons are inferred, and failed loads "
                                       "cannot be seen.")
            ->tone = TONE_QUIET;
    bool is_text = report->output->options.format == FORMAT_TEXT;
    if (report->verbose || !is_text)
        add_run_facts(report, section);
    const char *source = report->trace->source;
    if (source && is_text)
        section_add_preformatted(section, NULL, text_format("Trace: %s", source));
    else if (source)
        section_add_row(section, "Trace", "%s", source);
}

static void print_document(struct report *report, const struct merged_report *merged)
{
    add_story(report, merged);
    if (!report->is_brief || !tells_of_trouble(report)) {
        report_add_cuda_libraries(report);
        report_add_layers(report);
        report_add_unused(report);
    }
    if (!report->is_brief || !ending_of(report->trace)->is_troubled) {
        report_add_gpu_code(report);
        report_add_notes(report);
    }
    if (report->output->options.format == FORMAT_HTML)
        report_add_charts(report);
    if (report->verbose)
        report_add_details(report);
    add_footer(report);
    report_add_fix(report);
    output_document(report->output, &report->document);
}

struct merged_report *merged_report_create(const struct output_options *options, FILE *stream)
{
    struct merged_report *merged = NEW(struct merged_report);
    *merged = (struct merged_report){.output = output_open(options, stream), .job = job_create()};
    if (options->format == FORMAT_JSON)
        merged->json = json_report_create();
    return merged;
}

static void add_gap(struct merged_report *merged, const char *source, const char *detail)
{
    struct pool *callers_pool = pool_use(merged->job->pool);
    struct gap *gap = NEW(struct gap);
    gap->detail = source ? text_format("%s: %s", path_name(source), detail) : text_copy(detail);
    list_push(&merged->gaps, gap);
    pool_use(callers_pool);
}

void merged_report_add(struct merged_report *merged, const struct trace *trace)
{
    output_protect(merged->output, trace);
    finding_list findings = rules_diagnose(trace);
    job_add(merged->job, trace, &findings);
    list_each (gap, &trace->gaps)
        add_gap(merged, trace->source, gap->detail);
    if (merged->json.root)
        json_report_add(&merged->json, trace, &findings, merged->output);
    merged->trace_count++;
}

void merged_report_add_unread(struct merged_report *merged, const char *problem)
{
    add_gap(merged, NULL, problem);
}

const char *merged_report_choose(struct merged_report *merged)
{
    job_finish(merged->job);
    return merged->trace_count ? job_telling_rank(merged->job)->source : NULL;
}

static void print_report(struct report *report, struct merged_report *merged)
{
    report_set_headline(report, merged->job, merged->gaps.count > 0);
    if (!merged->json.root) {
        print_document(report, merged);
        return;
    }
    json_t *json = json_report_finish(&merged->json, report->document.verdict, &merged->gaps);
    json_object_set_new(json, "ranks", report_ranks_json(merged->job));
    output_json(merged->output, json);
}

void merged_report_print(struct merged_report *merged, const struct trace *chosen)
{
    print_report(report_create(chosen, merged->output), merged);
}

/* As a merge of one, but with no comparing unless the trace holds several ranks. */
void report_print(const struct trace *trace, const struct output_options *options, FILE *stream)
{
    struct merged_report *merged = merged_report_create(options, stream);
    output_protect(merged->output, trace);
    struct report *report = report_create(trace, merged->output);
    if (rank_slices_of(trace).count > 1)
        job_add(merged->job, trace, &report->findings);
    job_finish(merged->job);
    merged->gaps = trace->gaps;
    if (merged->json.root)
        json_report_add(&merged->json, trace, &report->findings, merged->output);
    print_report(report, merged);
}
