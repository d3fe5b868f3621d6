/* Gives each load its trail and the rule that found it. */
#pragma once

#include "facts/search/history.h"

/* Completes a trail that the auditor saw, or infers one. The image is as it was before the load. */
void trail_explain(struct image *image, struct load *load);

/* Such a request succeeds with no new object, which without an auditor looks like a failure. */
bool trail_ends_at_loaded_file(struct image *image, const struct load *load);
