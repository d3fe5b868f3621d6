/* Ranges of versions, as PEP 440 writes them: ">=1.21,<2". */
#pragma once

#include "base/list.h"

/* The versions that a range names, less any ".*". */
string_list range_bounds(const char *range);

/* Whether some version is in both. What is not understood rules nothing out. */
bool ranges_meet(const char *left, const char *right);

/* For a version outside the range: whether the way in is up. */
bool range_is_above(const char *range, const char *version);

/* From a few releases before a version. A resolver that may go back without end settles on a
 * release so old that it declares nothing. */
const char *range_near(const char *version);

/* The releases after a version, or the near ones before it. */
const char *range_beyond(const char *version, bool upwards);
