#pragma once

#include "rules/rule.h"

/* Every rule, ended by NULL. */
extern rule_function *const rule_table[];
