/* How much a fix has to fetch. */
#pragma once

#include <stdbool.h>

/* Roughly, for a normalized name on PyPI or conda-forge; 0 for all but the largest packages. */
int download_megabytes(const char *name, bool with_dependencies);
