#include "views/doctor/doctor.h"

#include "base/pool.h"
#include "base/text.h"
#include "output/json_values.h"
#include "rules/verdict.h"
#include "views/doctor/coverage.h"
#include "views/doctor/machines.h"
#include "views/findings.h"
#include "views/report/json.h"
#include "views/report/parts.h"
#include "words/owners.h"
#include "words/packages.h"
#include "words/phrases.h"

#define MACHINE_FINDING_IDS \
    "no-kernel-image driver-too-old ptx-too-new cpu-only-framework machine-other-cpu"

struct checkup {
    const struct trace *trace;
    const struct output *output;
    finding_list findings;
    struct verdict verdict;
    assessment_list assessments;
    struct support support;
    struct document document;
};

/* The user saw none of the probe's errors. */
static void reword_errors(const finding_list *findings, bool is_static)
{
    list_each (finding, findings) {
        if (finding->saw && !is_static)
            list_push(&finding->because, text_format("Trying it gave: %s", finding->saw));
        finding->saw = NULL;
    }
}

static const char *environment_name(const struct trace *trace)
{
    return trace->examination ? words_environment(trace, trace->examination->environment)
                              : "the environment";
}

static bool has_gpu_packages(const struct checkup *checkup)
{
    return checkup->assessments.count && checkup->assessments.items[0]->worst;
}

static bool probe_failed_unexplained(const struct checkup *checkup)
{
    const struct finding *first = list_first(&checkup->findings);
    return ending_of(checkup->trace)->failed && (!first || first->severity != SEVERITY_ERROR);
}

static bool any_machine_fails(const struct checkup *checkup)
{
    list_each (assessment, &checkup->assessments)
        if (assessment->fit > GPU_FIT_JIT)
            return true;
    return false;
}

/* The first error that the table of machines does not account for, or NULL. */
static const struct finding *breakage(const struct checkup *checkup)
{
    list_each (finding, &checkup->findings)
        if (finding->severity == SEVERITY_ERROR &&
            !(any_machine_fails(checkup) && text_matches_any(finding->id, MACHINE_FINDING_IDS)))
            return finding;
    return NULL;
}

static void set_verdict(struct checkup *checkup)
{
    const struct trace *trace = checkup->trace;
    struct document *document = &checkup->document;
    const struct finding *first = list_first(&checkup->findings);
    const char *name = environment_name(trace);
    enum tone tone = first && first->severity != SEVERITY_NOTE ? finding_tone(first) : TONE_GOOD;
    if (probe_failed_unexplained(checkup))
        document_set_verdict(document, TONE_BAD, "Trying %s failed, and no known cause matches.",
                             name);
    else if (breakage(checkup))
        document_set_verdict(document, tone, "%s", phrase_sentence(breakage(checkup)->title));
    else if (has_gpu_packages(checkup))
        document_set_verdict(document, tone, "%s %s%s.", name,
                             machines_verdict(&checkup->assessments),
                             tone == TONE_WARNING ? ", with a warning" : "");
    else if (tone != TONE_GOOD)
        document_set_verdict(document, tone, "%s", phrase_sentence(first->title));
    else if (!coverage_is_any(trace))
        document_set_verdict(document, TONE_WARNING,
                             "%s has no framework and nothing compiled to examine.", name);
    else if (!checkup->support.has_gpu_code && !trace->frameworks.count)
        document_set_verdict(document, TONE_PLAIN,
                             "%s has no framework and no GPU code. Its other packages show no "
                             "fault.",
                             name);
    else
        document_set_verdict(document, trace->gaps.count ? TONE_WARNING : TONE_GOOD,
                             "No problem was found in %s%s.", name,
                             trace->gaps.count ? ", but not all of it was seen" : "");
}

static void add_frameworks(const struct trace *trace, struct section *section)
{
    string_list builds = {0};
    list_each (framework, &trace->frameworks) {
        const char *build = framework_build_words(framework);
        if (framework->imported)
            list_push(&builds, text_format("%s %s%s%s", framework->name,
                                           text_or(framework->version, "of unknown version"),
                                           build ? ", " : "", text_or(build, "")));
    }
    if (builds.count)
        section_add_paragraph(section, "It has %s.", text_join(&builds, "; "));
}

static void add_findings(struct checkup *checkup)
{
    struct document *document = &checkup->document;
    const struct output_options *options = &checkup->output->options;
    if (probe_failed_unexplained(checkup)) {
        struct section *section = document_add_section(document, NULL);
        section_add_row(section, "It gave", "%s", text_or(checkup->verdict.saw, "no error"));
        section_add_lines(section, "Evidence", &checkup->verdict.evidence);
    }
    struct section *notes = NULL;
    list_each (finding, &checkup->findings) {
        if (finding->severity != SEVERITY_NOTE || options->verbose) {
            document_add_finding(document, finding_heading(finding), finding, PRIORITY_ALWAYS,
                                 options->verbose);
            continue;
        }
        notes = notes ? notes : document_add_section(document, NULL);
        section_add_row(notes, "note", "%s", finding->title)->tone = TONE_QUIET;
    }
}

/* As in the report of any run. */
static void add_what_loaded(struct checkup *checkup)
{
    struct report report = {.trace = checkup->trace,
                            .output = checkup->output,
                            .verbose = checkup->output->options.verbose,
                            .findings = checkup->findings,
                            .libraries = libraries_of(checkup->trace),
                            .document = checkup->document};
    report.cuda = libraries_of_cuda(&report.libraries);
    report.runtime = report_find_runtime(&report);
    report_add_cuda_libraries(&report);
    report_add_layers(&report);
    report_add_gpu_code(&report);
    if (report.verbose)
        report_add_details(&report);
    checkup->document = report.document;
}

static void add_coverage(struct checkup *checkup)
{
    const struct trace *trace = checkup->trace;
    struct section *section = document_add_section(&checkup->document, NULL);
    string_list tried = coverage_tried(trace), left_out = coverage_left_out(trace);
    section_add_lines(section, "Checked", &tried);
    section_add_lines(section, "Not checked", &left_out);
    section_add_gaps(section, &trace->gaps, checkup->output->options.verbose);
    if (trace->source)
        section_add_preformatted(section, NULL, text_format("Trace: %s", trace->source));
}

static void print_document(struct checkup *checkup)
{
    struct document *document = &checkup->document;
    const struct output_options *options = &checkup->output->options;
    bool has_room = options->verbose || options->format != FORMAT_TEXT;
    if (has_gpu_packages(checkup))
        machines_add_table(document, &checkup->assessments, breakage(checkup));
    struct section *section = document_add_section(document, NULL);
    add_frameworks(checkup->trace, section);
    if (checkup->support.has_gpu_code)
        section_add_paragraph(section, "%s", support_sentence(&checkup->support));
    if (has_gpu_packages(checkup) && has_room)
        machines_add_grid(document, &checkup->assessments);
    add_findings(checkup);
    if (!checkup->trace->run.is_static && (has_room || !checkup->trace->run.machines.count))
        add_what_loaded(checkup);
    add_coverage(checkup);
    output_document(checkup->output, document);
}

static void print_json(const struct checkup *checkup)
{
    const struct trace *trace = checkup->trace;
    struct json_report report = json_report_create();
    json_report_add(&report, trace, &checkup->findings, checkup->output);
    json_t *json = json_report_finish(&report, checkup->document.verdict, &trace->gaps);
    for (size_t index = trace->processes.count; index-- > 0;)
        if (trace->processes.items[index]->rehearsed)
            json_array_remove(json_object_get(json, "processes"), index);
    string_list tried = coverage_tried(trace), left_out = coverage_left_out(trace);
    json_object_set_new(json, "targets", machines_json(&checkup->assessments));
    json_object_set_new(json, "runs_on", support_json(&checkup->support));
    json_object_set_new(json, "checked", json_texts(&tried));
    json_object_set_new(json, "not_checked", json_texts(&left_out));
    output_json(checkup->output, json);
}

enum severity doctor_print(const struct trace *trace, const struct output_options *options,
                           FILE *stream)
{
    struct output *output = output_open(options, stream);
    output_protect(output, trace);
    struct checkup checkup = {.trace = trace,
                              .output = output,
                              .findings = rules_diagnose(trace),
                              .assessments = assessments_of(trace),
                              .support = support_of(trace)};
    checkup.verdict = rules_verdict(trace, &checkup.findings);
    reword_errors(&checkup.findings, trace->run.is_static);
    set_verdict(&checkup);
    enum tone tone = checkup.document.tone;
    enum severity worst = tone == TONE_BAD       ? SEVERITY_ERROR
                          : tone == TONE_WARNING ? SEVERITY_WARNING
                                                 : SEVERITY_NOTE;
    if (options->format == FORMAT_JSON)
        print_json(&checkup);
    else
        print_document(&checkup);
    return worst;
}
