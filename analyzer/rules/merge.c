/* Judges all findings together, and makes one of those that have one cause. */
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
    return left->place != right->place ? left->place - right->place
                                       : strcmp(left->title, right->title);
}

/* A note has nothing to fix, so it never leads a fault. */
static bool can_lead(const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE || finding->is_cause;
}

static int by_claim_to_lead(const void *left, const void *right)
{
    if (can_lead(left) != can_lead(right))
        return can_lead(right) - can_lead(left);
    return depth_of(left) != depth_of(right) ? depth_of(left) - depth_of(right)
                                             : by_severity_then_depth(left, right);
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
    list_extend(&leader->fault.loads, other->fault.loads);
}

/* Only the best suspects are blamed. A check-up has no one failure to account for. */
static void judge(const struct trace *trace, const finding_list *findings)
{
    struct blame *blames = pool_alloc_array(findings->count, sizeof *blames);
    enum tie firmest = TIE_NONE;
    list_each (finding, findings) {
        struct blame blame = blames[finding_index] = blame_for(trace, &finding->fault);
        firmest = blame.tie > firmest ? blame.tie : firmest;
    }
    if (trace->run.kind == RUN_DOCTOR && firmest > TIE_COINCIDENCE)
        firmest = TIE_COINCIDENCE;
    list_each (finding, findings) {
        struct blame blame = blames[finding_index];
        finding->severity = blame_severity(&finding->fault, blame.tie, firmest);
        bool is_blamed = finding->severity == SEVERITY_ERROR;
        finding->is_inferred = is_blamed && blame.tie >= TIE_COINCIDENCE && blame.tie < TIE_PATH;
        finding->saw = is_blamed ? blame.saw : NULL;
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
    finding_list leaders = {0};
    struct map leader_by_key = {0};
    judge(trace, &findings);
    list_sort(&findings, by_claim_to_lead);
    list_each (finding, &findings) {
        string_list keys = cause_keys(finding);
        struct finding *leader =
            map_get(&leader_by_key, first_of(key, keys, map_has(&leader_by_key, key)));
        if (leader)
            absorb(leader, finding);
        else
            list_push(&leaders, finding);
        list_each (key, &keys)
            if (!map_has(&leader_by_key, key))
                map_put(&leader_by_key, key, leader ?: finding);
    }
    leaders = those_of(leader, leaders, !is_idle(leader));
    list_sort(&leaders, by_severity_then_depth);
    return leaders;
}
