/* Frames, running or in a traceback. */
#pragma once

#include "preload/python/api.h"

enum {
    FRAME_NAME_MAX = 128
};

/* Each of these three gives a new reference, or NULL. The last two release their argument. */
PyObject *frame_current(void);
PyObject *frame_step_out(PyObject *frame);
PyObject *traceback_step_in(PyObject *entry);

void frame_read_function(PyObject *frame, char name[FRAME_NAME_MAX]);
bool frame_is_in(PyObject *frame, const char *module);
/* importlib and ctypes act for their caller. */
bool frame_is_plumbing(PyObject *frame);
/* The file of the frame's module. False when it has none, as in a notebook's cell. */
bool frame_append_file(struct string_builder *builder, PyObject *frame);
/* The name that its code was compiled under. */
void frame_append_source(struct string_builder *builder, PyObject *frame);
/* A new reference, or NULL. Before Python 3.13 this keeps all of the frame's values alive until
 * it returns, so it is not for the program's own frames. */
PyObject *frame_variable(PyObject *frame, const char *name);
