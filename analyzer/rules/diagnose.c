#include "rules/finding.h"
#include "rules/merge.h"
#include "rules/table.h"

finding_list rules_diagnose(const struct trace *trace)
{
    finding_list findings = {0};
    for (rule_function *const *rule = rule_table; *rule; rule++)
        (*rule)(trace, &findings);
    return findings_merge(findings);
}
