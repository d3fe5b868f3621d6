/* The lookups of an environment, which are not stored. */
#pragma once

#include "trace/python.h"

/* Picks the environment's own out of all the trace's packages. It may be called again. */
void environment_build_lookups(struct environment *environment, const package_list *packages);
