/* The copies of a library that a change of the search path could make load. */
#pragma once

#include "facts/search/history.h"

/* Intact ones, by a path that ends in `name`, those nearest to the requester first. */
string_list reach_copies(const struct history *history, const struct image *image,
                         const struct object *requester, const char *name);
