#pragma once

#include "rules/rule.h"

rule_function rule_library_damaged;
rule_function rule_library_wrong_soname;
rule_function rule_library_shadowed;
rule_function rule_system_library_too_old;
rule_function rule_library_overwritten;
rule_function rule_library_mixed_versions;
rule_function rule_library_too_old;
rule_function rule_library_lookup_failed;
rule_function rule_library_absent;
rule_function rule_load_failed;
rule_function rule_multiple_runtimes;
rule_function rule_library_replaced;

/* Every rule, ended by NULL. */
extern rule_function *const rule_table[];
