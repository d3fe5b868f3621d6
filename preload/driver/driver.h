/* Where the loader's routes meet the driver hooks: rewritten slots, dlsym and la_symbind. */
#pragma once

#include <stdbool.h>

/* Asked of every symbol that a process binds, so it must reject most names at once. */
bool driver_is_hooked_name(const char *name);
/* The same for cuGetProcAddress, through which a few more are hooked. */
bool driver_is_hooked_in_lookup(const char *name);

/* What the program gets in place of `real`, which is never NULL: a hook, or `real` itself.
 * One pointer can arrive by several routes, and a hook must come back unchanged. It runs on any
 * thread, often inside the loader and before the driver is relocated: it must not call `real`. */
void *driver_wrap(const char *name, void *real);
/* The function that a hook stands for. Any other address comes back unchanged. */
void *driver_unwrap(void *address);
