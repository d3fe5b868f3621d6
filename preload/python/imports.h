/* The interpreter, its search path, and where each top-level module came from. Each function
 * records only what is new. */
#pragma once

#include "preload/python/api.h"

void python_record_all_modules(void);
void python_record_module_of(PyObject *code);
void python_record_extension(PyObject *name, PyObject *file);
