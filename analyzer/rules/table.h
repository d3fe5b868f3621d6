/* The rules as a list, so that a test can run them in any order. */
#pragma once

#include "rules/rule.h"

/* Ended by NULL. */
extern rule_function *const rule_table[];

finding_list rules_apply(const struct trace *trace, rule_function *const *rules);
