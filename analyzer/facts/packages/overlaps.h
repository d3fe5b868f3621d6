/* Packages that install into one top-level folder. */
#pragma once

#include "trace/trace.h"

/* Among the packages of one site: adds the next level to their `modules`, so that a namespace such
 * as nvidia or google tells who has what, and notes the files that two of them list. */
void overlaps_find(struct trace *trace, const char *site);
