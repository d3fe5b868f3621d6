/* Keeps the table of objects in step with the link map, and their slots rewritten. An auditor is
 * told of every object, so for it only the rewriting is left. */
#pragma once

/* For what was loaded with the program, once it is relocated. */
void scan_startup(void);
/* For a thread that holds the loader's lock, with every object relocated. */
void scan_locked(void);
/* For any other time. Other threads may be loading and unloading. `handle` is one that the
 * program holds, or NULL. */
void scan_unlocked(const void *handle);
/* For __gmon_start__, which an object's _init calls between relocation and its constructors. */
void scan_before_constructors(const void *caller);
