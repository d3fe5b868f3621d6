/* Libraries that work by registering themselves. A program calls none of their symbols, so a linker
 * that keeps only what is needed drops them. */
#pragma once

#include "facts/search/history.h"

/* Adds those of a failed program that is linked to libtorch. */
void idle_libraries_find(const struct history *history, struct image *image);
