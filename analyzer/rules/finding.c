#include "rules/finding.h"

#include "base/pool.h"
#include "base/text.h"
#include "blame/impact.h"
#include "rules/rule.h"

struct finding *finding_add(finding_list *findings, enum finding_id id, enum severity severity,
                            const char *title_format, ...)
{
    struct finding *finding = NEW(struct finding);
    finding->id = enum_name(&finding_id_names, id);
    finding->severity = severity;
    va_list arguments;
    va_start(arguments, title_format);
    finding->title = text_vformat(title_format, arguments);
    va_end(arguments);
    list_push(findings, finding);
    return finding;
}

struct finding *finding_add_cause(finding_list *findings, const struct finding *effect,
                                  enum finding_id id, const char *title)
{
    struct finding *finding = finding_add(findings, id, effect->severity, "%s", title);
    finding->circumstantial = effect->circumstantial;
    finding->saw = effect->saw;
    finding->innocent = effect->innocent;
    list_each (subject, &effect->subjects)
        finding_concerns(finding, subject);
    list_each (load, &effect->cited_loads)
        finding_cite(finding, load);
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
        list_push(&finding->cited_loads, failed_load);
}

void finding_cite_request(struct finding *finding, const struct trace *trace,
                          const struct load *load)
{
    load_list failures = load_failures_of(trace, load);
    list_each (failure, &failures)
        finding_cite(finding, failure);
}

struct finding *findings_about(const finding_list *findings, const char *subject)
{
    struct finding *worst = NULL;
    list_each (finding, findings)
        if (strings_contain(&finding->subjects, subject) &&
            (!worst || finding->severity > worst->severity))
            worst = finding;
    return worst;
}

void finding_concerns(struct finding *finding, const char *subject)
{
    strings_push_unique(&finding->subjects, subject);
}

string_list rules_finding_ids(void)
{
    string_list ids = {0};
    for (unsigned id = 0; id < finding_id_names.count; id++)
        list_push(&ids, enum_name(&finding_id_names, id));
    return ids;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_NOTE] = "note",
        [SEVERITY_WARNING] = "warning",
        [SEVERITY_ERROR] = "error",
    };
    return names[severity];
}

const char *finding_fix_text(const struct finding *finding)
{
    return finding->fix_commands.count ? text_join(&finding->fix_commands, "\n") : finding->advice;
}

bool findings_call_harmless(const finding_list *findings, const struct load *load)
{
    list_each (finding, findings) {
        if (finding->severity == SEVERITY_NOTE)
            continue;
        list_each (cited, &finding->cited_loads)
            if (cited == load)
                return false;
    }
    return true;
}
