/* How to stop Python finding a package outside its environment. */
#pragma once

#include "graph/imports.h"
#include "rules/finding.h"

/* Fills in `how` too. */
void fix_stray_package(const struct trace *trace, struct finding *finding,
                       const struct import *stray);
