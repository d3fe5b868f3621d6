/* Keeps the record of a server that logs a million errors small. */
#pragma once

#include "preload/python/exception.h"

/* True when this one is worth a record, which the caller then writes. */
bool repeats_admit(PyObject *exception, enum exception_fate fate);
