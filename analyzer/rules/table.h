#pragma once

#include "rules/rule.h"

rule_function rule_library_replaced;

/* Every rule, ended by NULL. */
extern rule_function *const rule_table[];
