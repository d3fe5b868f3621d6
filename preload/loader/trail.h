/* The places that the loader tries. A cluster puts dozens of folders on LD_LIBRARY_PATH, and the
 * loader tries each for every library, at first with up to 18 subfolders. So misses are gathered,
 * and a process spells out each list of folders once. All of this is under the loader's lock. */
#pragma once

#include "preload/record.h"

/* A new name is being looked for. */
void trail_begin(void);
/* The loader is about to open `path`. */
void trail_add(struct record_search step, const char *path);
