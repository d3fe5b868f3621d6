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
        .findings = rules_diagnose(trace),
        .libraries = libraries_of(trace),
        .document.line_limit = SCREEN_LINES,
    };
    report->verdict = rules_verdict(trace, &report->findings);
    report->cuda = libraries_of_cuda(&report->libraries);
    report->runtime = report_find_runtime(report);
    return report;
}

/* A run that was interrupted has not failed, but it has not proved itself either. */
static const char *healthy_sentence(const struct report *report, bool incomplete)
{
    const struct run *run = &report->trace->run;
    if (run->exit_signal.known || run->exit_code.value != 0)
        return text_format("Nothing was wrong until it was stopped (%s).", wording_exit(run));
    return incomplete ? "Nothing wrong was seen." : report->verdict.sentence;
}

static void set_verdict(struct report *report, const struct merged_report *merged)
{
    const struct verdict *verdict = &report->verdict;
    const char *odd_rank = report_odd_rank_sentence(merged->job);
    const char *runtime = report_runtime_sentence(report);
    bool rank_leads = report_odd_rank_leads(merged->job), incomplete = merged->gaps.count > 0;
    string_list sentences = {0};
    enum tone tone = TONE_WARNING;
    if (rank_leads) {
        list_push(&sentences, odd_rank);
    } else if (verdict->kind == VERDICT_FOUND) {
        list_push(&sentences, phrase_sentence(verdict->sentence));
        tone = finding_tone(report->findings.items[0]);
    } else if (verdict->kind == VERDICT_UNEXPLAINED) {
        list_push(&sentences, verdict->sentence);
        tone = TONE_BAD;
    } else {
        bool is_healthy = verdict->kind == VERDICT_HEALTHY;
        list_push(&sentences, runtime);
        list_push(&sentences,
                  is_healthy ? healthy_sentence(report, incomplete) : verdict->sentence);
        tone = is_healthy && !incomplete ? TONE_GOOD : TONE_WARNING;
    }
    const struct job *job = merged->job;
    if (odd_rank && !rank_leads)
        list_push(&sentences, text_format("Apart from that, %s", odd_rank));
    if (!odd_rank && job->rank_count > 1)
        list_push(&sentences, text_format("All %zu %s loaded the same.", job->rank_count,
                                          job_telling_rank(job)->number.known ? "ranks" : "runs"));
    if (incomplete)
        list_push(&sentences, "The trace is incomplete.");
    document_set_verdict(&report->document, tone, "%s", text_join(&sentences, " "));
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
    if (rank_leads || kind == VERDICT_FOUND || kind == VERDICT_UNEXPLAINED)
        section_add_paragraph(section, "%s", report_runtime_sentence(report));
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
    report_add_cuda_libraries(report);
    report_add_unused(report);
    report_add_layers(report);
    report_add_gpu_code(report);
    report_add_notes(report);
    if (report->output->options.format == FORMAT_HTML)
        report_add_charts(report);
    if (report->verbose)
        report_add_details(report);
    add_footer(report);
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
    set_verdict(report, merged);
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
