/* Checks a step against the installed packages, so that it breaks none of them. Both functions
 * return false, and leave an obstacle in the script, when it would. */
#pragma once

#include "fix/installers/installer.h"

/* Narrows the order to what other packages accept, moves along those that accept none of it, and
 * holds the frameworks still. */
bool guard_install(struct script *script, const struct target *target, const struct fix *fix,
                   struct order *order);

bool guard_removal(struct script *script, const struct target *target,
                   const struct package *package, bool is_replaced);
