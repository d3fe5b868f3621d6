#include "rules/table.h"

/* The order matters only between findings with the same id and severity. */
// clang-format off
rule_function *const rule_table[] = {
    rule_library_replaced,
    NULL,
};
// clang-format on
