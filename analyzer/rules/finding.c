#include "rules/finding.h"

#include "base/pool.h"
#include "base/text.h"
#include "blame/impact.h"
#include "rules/rule.h"

struct finding *finding_add(finding_list *findings, enum finding_id id, enum harm harm,
                            const char *title_format, ...)
{
    struct finding *finding = NEW(struct finding);
    finding->id = enum_name(&finding_id_names, id);
    finding->fault.harm = harm;
    va_list arguments;
    va_start(arguments, title_format);
    finding->title = text_vformat(title_format, arguments);
    va_end(arguments);
    list_push(findings, finding);
    return finding;
}

struct finding *finding_add_cause(finding_list *findings, enum finding_id id, const char *title)
{
    struct finding *finding = finding_add(findings, id, HARM_NONE, "%s", title);
    finding->is_cause = true;
    return finding;
}

void finding_because(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_push(&finding->because, text_vformat(format, arguments));
    va_end(arguments);
}

void finding_evidence(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    strings_push_unique(&finding->evidence, text_vformat(format, arguments));
    va_end(arguments);
}

void finding_cite(struct finding *finding, struct load *failed_load)
{
    if (failed_load)
        list_push(&finding->fault.loads, failed_load);
}

void finding_cite_request(struct finding *finding, const struct trace *trace,
                          const struct load *load)
{
    load_list failures = load_failures_of(trace, load);
    list_each (failure, &failures)
        finding_cite(finding, failure);
}

string_list rules_finding_ids(void)
{
    string_list ids = {0};
    for (unsigned id = 0; id < finding_id_names.count; id++)
        list_push(&ids, enum_name(&finding_id_names, id));
    return ids;
}

void finding_concerns(struct finding *finding, enum subject_kind kind, const char *key)
{
    if (!key || fault_concerns(&finding->fault, kind, key))
        return;
    struct subject *subject = NEW(struct subject);
    *subject = (struct subject){kind, key};
    list_push(&finding->fault.subjects, subject);
}

enum severity finding_severity(const struct trace *trace, const struct finding *finding)
{
    return blame_for(trace, &finding->fault, TIE_NONE).severity;
}

const char *finding_fix_text(const struct finding *finding)
{
    return finding->fix.commands.count ? text_join(&finding->fix.commands, "\n")
                                       : finding->fix.advice;
}

bool findings_call_harmless(const finding_list *findings, const struct load *load)
{
    list_each (finding, findings) {
        if (finding->severity == SEVERITY_NOTE)
            continue;
        list_each (cited, &finding->fault.loads)
            if (cited == load)
                return false;
    }
    return true;
}
