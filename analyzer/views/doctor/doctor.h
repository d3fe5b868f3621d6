/* What `cudatrace doctor` says of an examined environment. */
#pragma once

#include "output/output.h"
#include "rules/finding.h"

/* Returns the worst of what it found. A probe that failed of no known cause is an error, and an
 * environment with nothing to examine a warning. */
enum severity doctor_print(const struct trace *trace, const struct output_options *options,
                           FILE *stream);
