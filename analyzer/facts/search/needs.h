/* Describes unmet needs for the trace: whose they are, who should have met them, and who could. */
#pragma once

#include "facts/search/history.h"
#include "facts/search/symbols.h"

/* Adds the versions, the first few symbols, and their providers. Sets each need's provider where
 * it can be told. The objects from `first_new` on came with the request that failed. */
void needs_describe(const struct history *history, struct image *image, size_t first_new,
                    const unmet_need_list *needs, struct load_diagnosis *diagnosis);

/* A copy of the provider that meets all its needs, links unresolved; NULL when there is none. */
const char *needs_better_copy(const struct history *history, const struct image *image,
                              const struct object *provider, const unmet_need_list *needs);

/* What others ask for it by, which for a library that was opened by path is its soname. */
const char *needs_name_of(const struct object *object);
