#include "render/report.h"

#include "render/report_json.h"
#include "rules/verdict.h"

void report_print(const struct trace *trace, const struct output_options *options, FILE *stream)
{
    struct output *output = output_open(options, stream);
    output_protect(output, trace);
    finding_list findings = rules_diagnose(trace);
    const char *verdict = rules_verdict(trace, &findings).sentence;
    if (options->format != FORMAT_JSON) {
        output_document(output, &(struct document){.verdict = verdict});
        return;
    }
    struct json_report json = json_report_create();
    json_report_add(&json, trace, &findings, output);
    output_json(output, json_report_finish(&json, verdict));
}
