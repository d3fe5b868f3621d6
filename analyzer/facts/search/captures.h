/* Which earlier library answered for the symbols of the last one that a crashed process opened. */
#pragma once

#include "facts/search/history.h"

/* It crashed, and is the first to do so with these loads. */
bool captures_are_sought(const struct history *history);
void captures_find(const struct history *history, struct image *image);
