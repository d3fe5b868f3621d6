#include "rules/merge.h"

#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "rules/rule.h"

static int depth_of(const struct finding *finding)
{
    return (int)enum_value(&finding_id_names, finding->id);
}

static int by_severity_then_depth(const void *left_item, const void *right_item)
{
    const struct finding *left = left_item, *right = right_item;
    if (left->severity != right->severity)
        return (int)right->severity - (int)left->severity;
    if (depth_of(left) != depth_of(right))
        return depth_of(left) - depth_of(right);
    return left->place != right->place ? (int)left->place - (int)right->place
                                       : strcmp(left->title, right->title);
}

/* A note has nothing to fix, so it never leads a fault. */
static bool can_lead(const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE || finding->is_cause;
}

static int by_claim_to_lead(const void *left_item, const void *right_item)
{
    const struct finding *left = left_item, *right = right_item;
    if (can_lead(left) != can_lead(right))
        return can_lead(right) - can_lead(left);
    return depth_of(left) == depth_of(right) ? by_severity_then_depth(left, right)
                                             : depth_of(left) - depth_of(right);
}

/* Findings that share any of these have one cause. */
static string_list cause_keys(const struct finding *finding)
{
    string_list keys = {0};
    list_push(&keys, text_format("%s: %s", finding->id, finding->title));
    list_each (subject, &finding->fault.subjects)
        list_push(&keys, text_format("%d %s", subject->kind, subject->key));
    list_each (load, &finding->fault.loads)
        list_push(&keys, text_format("load %p", (void *)load));
    return keys;
}

static void absorb(struct finding *leader, const struct finding *other)
{
    if (other->severity > leader->severity ||
        (other->severity == leader->severity && leader->is_inferred && !other->is_inferred)) {
        leader->severity = other->severity;
        leader->is_inferred = other->is_inferred;
        leader->saw = text_or(other->saw, leader->saw);
    }
    leader->saw = text_or(leader->saw, other->saw);
    if (text_equal(leader->title, other->title)) {
        leader->is_cause &= other->is_cause;
    } else if (leader->is_cause && !other->is_cause) {
        list_push(&leader->because, other->title);
        list_each (line, &other->because)
            strings_push_unique(&leader->evidence, text_trim(line));
        list_each (line, &other->evidence)
            strings_push_unique(&leader->evidence, line);
        leader->innocent = other->innocent;
        leader->is_cause = false;
    } else {
        strings_push_unique(&leader->evidence, other->title);
    }
    list_each (load, &other->fault.loads)
        finding_cite(leader, load);
}

/* Only the best suspects are blamed. */
static void judge(const struct trace *trace, const finding_list *findings)
{
    enum tie firmest = TIE_NONE;
    list_each (finding, findings) {
        enum tie tie = blame_for(trace, &finding->fault, TIE_NONE).tie;
        /* A check-up has no one failure to account for. */
        if (tie > firmest)
            firmest =
                trace->run.kind == RUN_DOCTOR && tie > TIE_COINCIDENCE ? TIE_COINCIDENCE : tie;
    }
    list_each (finding, findings) {
        struct blame blame = blame_for(trace, &finding->fault, firmest);
        finding->severity = blame.severity;
        finding->is_inferred = blame.tie == TIE_COINCIDENCE || blame.tie == TIE_LIKELIHOOD;
        finding->saw = blame.saw;
    }
}

/* A cause that found no effect, or a last resort that was not needed. */
static bool is_idle(const struct finding *finding)
{
    return finding->fault.harm == HARM_UNKNOWN
               ? finding->severity != SEVERITY_ERROR
               : finding->is_cause && finding->fault.harm == HARM_NONE;
}

finding_list findings_merge(const struct trace *trace, finding_list findings)
{
    finding_list leaders = {0}, kept = {0};
    struct map leader_by_key = {0};
    judge(trace, &findings);
    list_sort(&findings, by_claim_to_lead);
    list_each (finding, &findings) {
        string_list keys = cause_keys(finding);
        struct finding *leader = NULL;
        list_each (key, &keys)
            if ((leader = map_get(&leader_by_key, key)))
                break;
        if (leader) {
            absorb(leader, finding);
        } else {
            leader = finding;
            list_push(&leaders, leader);
        }
        list_each (key, &keys)
            if (!map_has(&leader_by_key, key))
                map_put(&leader_by_key, key, leader);
    }
    list_each (leader, &leaders) {

        if (!is_idle(leader))
            list_push(&kept, leader);
    }
    list_sort(&kept, by_severity_then_depth);
    return kept;
}
