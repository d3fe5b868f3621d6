#include "rules/rule.h"

static const char *const id_names[] = {
#define ROW(id, name, rule) name,
#include "rules/table.def"
#undef ROW
};

const struct enum_names finding_id_names = {id_names, ARRAY_COUNT(id_names)};

rule_function *const rule_table[] = {
#define ROW(id, name, rule) rule,
#include "rules/table.def"
#undef ROW
    NULL,
};

string_list rules_finding_ids(void)
{
    string_list ids = {0};
    array_each (id, id_names)
        list_push(&ids, *id);
    return ids;
}

finding_list rules_apply(const struct trace *trace, rule_function *const *rules)
{
    finding_list all = {0};
    for (rule_function *const *rule = rules; *rule; rule++) {
        rule_function *const *first = rules;
        while (*first != *rule)
            first++;
        struct finding *finding = NEW_WITH(struct finding, .trace = trace);
        if (first == rule)
            (*rule)(trace, finding);
        for (; finding && finding->id; finding = finding->earlier)
            list_push(&all, finding);
    }
    all = findings_merge(trace, all);
    list_each (finding, &all)
        fix_render(&finding->fix);
    return all;
}

finding_list rules_diagnose(const struct trace *trace)
{
    return rules_apply(trace, rule_table);
}
