/* The user's own folder on a local disk, which holds records while programs run. */
#pragma once

/* Created on first use, mode 0700, at a path that can stand in LD_PRELOAD. NULL when no usual
 * place for temporary files can take one. */
const char *scratch_directory(void);

/* A path to the preload that the loader's variables can carry; NULL when none can be made. Dies
 * when the preload is not installed beside this program. */
const char *scratch_preload_path(const char *scratch);
