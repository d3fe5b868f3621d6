/* Dotted numeric versions. Reading stops at the first other character: "2.5.1+cu118" is 2.5.1. */
#pragma once

#include <stdbool.h>

/* The component at `index`, from 0; -1 when there is none, or `version` is NULL. */
long version_part(const char *version, int index);

/* Negative, zero or positive, as strcmp. A missing component counts as 0. */
int version_compare(const char *left, const char *right);

/* By whole components: "12.4" is a prefix of "12.4.127", and "12.1" is none of "12.10". */
bool version_has_prefix(const char *version, const char *prefix);

/* The first `count` components, or all there are; NULL when there is none. */
const char *version_truncate(const char *version, int count);
