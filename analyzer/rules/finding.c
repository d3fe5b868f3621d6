#include "rules/rule.h"

void finding_start(struct finding *finding, enum finding_id id, enum harm harm, const char *title)
{
    *finding = (struct finding){enum_name(&finding_id_names, id),
                                finding->trace,
                                finding->id ? NEW_COPY(struct finding, finding) : NULL,
                                finding->place + 1,
                                .fault.harm = harm,
                                .title = title,
                                .fix.trace = finding->trace};
}

void finding_cite(struct finding *finding, struct load *failed_load)
{
    if (failed_load)
        list_push(&finding->fault.loads, failed_load);
}

void finding_cite_request(struct finding *finding, const struct load *load)
{
    const struct process *process = trace_process(finding->trace, load->process);
    bool follows = false;
    finding_cite(finding, (struct load *)load);
    for (size_t index = 0; process && index < process->loads.count; index++) {
        struct load *next = process->loads.items[index];
        if (follows && (!next->failed || next->kind != LOAD_NEEDED || next->diagnosis))
            break;
        finding_cite(finding, follows ? next : NULL);
        follows |= next == load;
    }
}

void finding_concerns(struct finding *finding, enum subject_kind kind, const char *key)
{
    if (key && !fault_concerns(&finding->fault, kind, key))
        list_push(&finding->fault.subjects, NEW_WITH(struct subject, kind, key));
}

void finding_explains(struct finding *finding, const struct run_error *error)
{
    finding->fault.error = error ?: finding->fault.error;
    finding_concerns(finding, SUBJECT_TOPIC, maybe(error, message));
}

bool finding_is_note(const struct finding *finding)
{
    enum tie tie = blame_for(finding->trace, &finding->fault).tie;
    return blame_severity(&finding->fault, tie, TIE_NONE) == SEVERITY_NOTE;
}

const char *finding_fix_text(const struct finding *finding)
{
    return finding->fix.commands.count ? text_join(&finding->fix.commands, "\n")
                                       : finding->fix.advice;
}

bool findings_call_harmless(const finding_list *findings, const struct load *load)
{
    return !any_of(finding, *findings,
                   finding->severity != SEVERITY_NOTE &&
                       any_of(cited, finding->fault.loads, cited == load));
}
