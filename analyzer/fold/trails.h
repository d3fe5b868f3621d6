/* The places where the loader looked for a library. Loads with the same trail share one list, so
 * nobody may change a trail or its steps in place. */
#pragma once

#include "fold/state.h"

/* From a RECORD_SEARCH. */
void trails_add_step(struct fold *fold, struct load *load, unsigned stage, const char *path);
/* From a RECORD_MISSES. `load` is NULL when no search is open. */
void trails_add_misses(struct fold *fold, struct load *load, const struct record *record);
