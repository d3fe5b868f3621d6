/* Whether a library's initializers came to an end. Nothing else tells a crash in one from a crash
 * soon after: the loader reports nothing once it has begun them, and a stub never sees dlopen
 * return. */
#pragma once

/* `caller` has called __gmon_start__, under the loader's lock. */
void initializers_watch(const void *caller);
