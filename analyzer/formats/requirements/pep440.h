/* Python's versions and version specifiers (PEP 440). */
#pragma once

#include <stdbool.h>

#include "formats/requirements/fit.h"

/* As strcmp. What is no version, NULL too, comes before every version. */
int pep440_compare(const char *left, const char *right);

/* `specifiers` is ">=2.1,<2.6" or the like; an empty one allows all. A pre-release counts like any
 * other version, as it does once it is installed. */
enum fit pep440_allows(const char *specifiers, const char *version);

/* "2.5.1" for "2.5.1+cu124". NULL for NULL. */
const char *pep440_public(const char *version);
