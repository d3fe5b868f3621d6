/* A job of thousands of processes runs the same few programs over and over. */
#pragma once

#include "facts/search/history.h"

/* True when an earlier process loaded the same in the same way, and its explanation was copied.
 * Otherwise the caller explains this one, for those to come. */
bool repeats_explain(const struct history *history);
