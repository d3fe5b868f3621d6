/* Which Python environment doctor is asked about. */
#pragma once

#include <stdbool.h>

/* The interpreter that `argument` names, or for NULL the activated one, the project's, or the one
 * on PATH. Unless it `must_run`, this may be a folder with no working Python. Exits on failure. */
const char *environment_choose(const char *argument, bool must_run);
