#include "rules/rule.h"

void finding_start(struct finding *finding, enum finding_id id, enum harm harm, const char *title)
{
    struct finding *earlier = rule_has_found(finding) ? NEW_COPY(struct finding, finding) : NULL;
    *finding = (struct finding){.id = enum_name(&finding_id_names, id),
                                .trace = finding->trace,
                                .earlier = earlier,
                                .place = finding->place + 1,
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
    load_list loads = process ? process->loads : (load_list){0};
    size_t index = 0;
    while (index < loads.count && loads.items[index] != load)
        index++;
    finding_cite(finding, (struct load *)load);
    while (++index < loads.count && loads.items[index]->failed &&
           loads.items[index]->kind == LOAD_NEEDED && !loads.items[index]->diagnosis)
        finding_cite(finding, loads.items[index]);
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
