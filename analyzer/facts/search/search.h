/* A model of ld.so's search, checked against the real one by tests/search. */
#pragma once

#include "trace/trace.h"

/* Says why each copy won and each rival lost, and why each failed load failed. The loaded files
 * must have been described, and given their rivals. */
void search_explain(struct trace *trace);
