/* Exceptions that the program caught, and then put before the user. No audit event says so, but
 * showing one raises others, and the calls in progress then tell who is showing what. */
#pragma once

#include "preload/python/api.h"

/* Each `event` is an audit event's arguments. These two tests are cheap, for frequent events. */
bool shown_is_end_of_traceback(PyObject *event);
bool shown_is_handling_exception(PyObject *event);

/* Whatever shows a traceback from Python reads each entry's frame. */
void shown_at_traceback_read(PyObject *event);
/* Before 3.13 a thread's traceback is printed from C, which opens the source files. */
void shown_at_open(PyObject *event);
/* logging looks for its caller, also when it is given only the error's text. */
void shown_at_getframe(PyObject *event);
/* The interpreter is about to print it, which is not news. */
void shown_ignore(PyObject *uncaught);
