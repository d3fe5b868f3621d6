/* Two copies of a runtime become one when either is preloaded. */
#pragma once

#include "fix/fix.h"

void fix_preload(struct fix *fix, const char *path);
