#include "rules/table.h"

/* The order matters only between findings with the same id and severity. */
// clang-format off
rule_function *const rule_table[] = {
    rule_library_damaged,
    rule_library_wrong_soname,
    rule_library_shadowed,
    rule_system_library_too_old,
    rule_library_overwritten,
    rule_library_mixed_versions,
    rule_library_too_old,
    rule_library_absent,
    rule_load_failed,
    rule_multiple_runtimes,
    rule_library_replaced,
    NULL,
};
// clang-format on
