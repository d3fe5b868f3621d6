/* An exception and its causes. str() could run the user's code, so a message is made from the
 * exception's arguments. */
#pragma once

#include "preload/python/api.h"
#include "preload/record.h"

bool exception_is(PyObject *object);
void exception_append_type(struct string_builder *builder, PyObject *exception);
void exception_append_message(struct string_builder *builder, PyObject *exception);

/* Tells one error from another. Numbers in a message do not count. */
struct exception_mark {
    uint32_t place; /* the types of the chain, and the lines that raised them */
    uint32_t words;
};
struct exception_mark exception_mark(PyObject *exception);

void exception_record(PyObject *exception, enum exception_fate fate);
