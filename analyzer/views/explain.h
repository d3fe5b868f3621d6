/* The story of one load: who asked, each place searched, the winner and the losers. */
#pragma once

#include "output/document.h"
#include "views/libraries.h"

/* Unless `verbose`, a long run of misses under one rule is folded into a count. */
void explain_library(struct section *section, const struct trace *trace,
                     const struct library *library, bool verbose);
void explain_failure(struct section *section, const struct trace *trace, const struct load *load,
                     bool verbose);
