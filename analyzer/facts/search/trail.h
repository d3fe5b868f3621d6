/* Gives each load its trail and the rule that found it. */
#pragma once

#include "facts/search/history.h"

/* Completes a trail that the auditor saw, or infers one. The image is as it was before the load. */
void trail_explain(struct image *image, struct load *load);
