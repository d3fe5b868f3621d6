/* How to get libraries that are not installed. */
#pragma once

#include "rules/library/failure.h"

/* Gives the finding its fix, and a title in the names of packages where they tell the cause.
 * `failure` is the first that lacked any of the libraries. */
void supply_libraries(const struct trace *trace, struct finding *finding,
                      const struct failure *failure, const missing_library_list *libraries);
