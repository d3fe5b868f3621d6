/* How to get libraries that are not installed. */
#pragma once

#include "rules/rule.h"

/* Gives the finding its fix, and says how they came to be missing where packages tell. */
void supply_libraries(const struct trace *trace, struct finding *finding,
                      const missing_library_list *libraries);
