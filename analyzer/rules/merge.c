#include "rules/merge.h"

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
    return depth_of(left) - depth_of(right);
}

/* A note has nothing to fix, so it never leads a fault. */
static int by_claim_to_lead(const void *left_item, const void *right_item)
{
    const struct finding *left = left_item, *right = right_item;
    if (left->severity == SEVERITY_NOTE || right->severity == SEVERITY_NOTE ||
        depth_of(left) == depth_of(right))
        return by_severity_then_depth(left, right);
    return depth_of(left) - depth_of(right);
}

/* Findings that share any of these have one cause. */
static string_list cause_keys(const struct finding *finding)
{
    string_list keys = {0};
    list_push(&keys, text_format("%s: %s", finding->id, finding->title));
    list_each (subject, &finding->subjects)
        list_push(&keys, subject);
    list_each (load, &finding->cited_loads)
        list_push(&keys, text_format("load %p", (void *)load));
    return keys;
}

static void absorb(struct finding *leader, const struct finding *other)
{
    if (other->severity > leader->severity) {
        leader->severity = other->severity;
        leader->saw = text_or(other->saw, leader->saw);
    }
    leader->saw = text_or(leader->saw, other->saw);
    if (!text_equal(leader->title, other->title))
        strings_push_unique(&leader->evidence, other->title);
    list_each (load, &other->cited_loads)
        finding_cite(leader, load);
}

/* Having no GPU is no fault, once it is known not to be what the run failed of. */
static bool is_about_the_machine(const struct finding *finding)
{
    return depth_of(finding) == FINDING_DRIVER_MISSING || depth_of(finding) == FINDING_NO_DEVICE;
}

static void acquit_suspects(const finding_list *findings)
{
    bool has_culprit = false;
    list_each (finding, findings)
        has_culprit |= finding->severity == SEVERITY_ERROR && !finding->circumstantial;
    list_each (finding, findings) {
        if (has_culprit && finding->circumstantial && finding->severity == SEVERITY_ERROR) {
            finding->severity = is_about_the_machine(finding) ? SEVERITY_NOTE : SEVERITY_WARNING;
            finding->saw = NULL;
        }
    }
}

finding_list findings_merge(finding_list findings)
{
    finding_list leaders = {0};
    struct map leader_by_key = {0};
    acquit_suspects(&findings);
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
    list_sort(&leaders, by_severity_then_depth);
    return leaders;
}
