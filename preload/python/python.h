/* Watches CPython 3.8 and later through its audit hook (PEP 578). */
#pragma once

#include "preload/loader/objects.h"

/* For a plain `python` command, so that a run that loads no extension is seen too. */
void python_attach_before_main(void);
/* For every other interpreter: `caller` is about to dlopen `name`. */
void python_attach_at_dlopen(const struct object *caller, const char *name);

/* The Python code for which ctypes is making this thread's dlopen. Both NULL otherwise. */
struct python_caller {
    const char *file;
    const char *function;
};
struct python_caller python_take_caller(void);
