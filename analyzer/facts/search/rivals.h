/* Why the other copies of a library lost, and whether one of them was meant to win. */
#pragma once

#include "facts/search/history.h"

/* The image holds all that the process loaded. */
void rivals_explain(const struct history *history, struct image *image);
