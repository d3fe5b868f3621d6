/* CPython's C API, found by name at run time and used without its headers: no layout is assumed,
 * so one build serves every version. Nothing here runs the user's code or leaves an error set, and
 * every helper accepts NULL for an object. */
#pragma once

#include "preload/loader/objects.h"
#include "preload/runtime/strings.h"

#include <sys/types.h>

typedef struct PyObject PyObject;
typedef int python_hook(const char *event, PyObject *arguments, void *data);

#define EACH_PYTHON_FUNCTION(X)                                                      \
    X(int, PySys_AddAuditHook, python_hook *, void *)                                \
    X(int, Py_IsInitialized, void)                                                   \
    X(int, PyGILState_Check, void)                                                   \
    X(const char *, Py_GetVersion, void)                                             \
    X(void, Py_IncRef, PyObject *)                                                   \
    X(void, Py_DecRef, PyObject *)                                                   \
    X(void, PyErr_Clear, void)                                                       \
    X(void, PyErr_GetExcInfo, PyObject **, PyObject **, PyObject **)                 \
    X(long, PyLong_AsLongAndOverflow, PyObject *, int *)                             \
    X(PyObject *, PyObject_GenericGetDict, PyObject *, void *)                       \
    X(PyObject *, PySys_GetObject, const char *)                                     \
    X(PyObject *, PyObject_Type, PyObject *)                                         \
    X(PyObject *, PyObject_GetAttrString, PyObject *, const char *)                  \
    X(PyObject *, PyObject_CallMethod, PyObject *, const char *, const char *, ...)  \
    X(int, PyType_IsSubtype, PyObject *, PyObject *)                                 \
    X(PyObject *, PyMapping_GetItemString, PyObject *, const char *)                 \
    X(PyObject *, PyDict_Copy, PyObject *)                                           \
    X(int, PyDict_Next, PyObject *, ssize_t *, PyObject **, PyObject **)             \
    X(PyObject *, PyList_AsTuple, PyObject *)                                        \
    X(ssize_t, PyTuple_Size, PyObject *)                                             \
    X(PyObject *, PyTuple_GetItem, PyObject *, ssize_t)                              \
    X(PyObject *, PyModule_GetDict, PyObject *)                                      \
    X(PyObject *, PyUnicode_AsEncodedString, PyObject *, const char *, const char *) \
    X(char *, PyBytes_AsString, PyObject *)                                          \
    X(PyObject *, PyEval_GetFrame, void)                                             \
    X(PyObject *, PyException_GetCause, PyObject *)                                  \
    X(PyObject *, PyException_GetContext, PyObject *)                                \
    X(PyObject *, PyException_GetTraceback, PyObject *)

#define EACH_PYTHON_TYPE(X) \
    X(PyType_Type)          \
    X(PyUnicode_Type)       \
    X(PyLong_Type)          \
    X(PyTuple_Type)         \
    X(PyList_Type)          \
    X(PyDict_Type)          \
    X(PyModule_Type)        \
    X(PyCode_Type)          \
    X(PyFrame_Type)         \
    X(PyTraceBack_Type)

#define PYTHON_FUNCTION_FIELD(result, name, ...) result (*(name))(__VA_ARGS__);
#define PYTHON_TYPE_FIELD(name) PyObject *(name);
struct python_api {
    EACH_PYTHON_FUNCTION(PYTHON_FUNCTION_FIELD)
    EACH_PYTHON_TYPE(PYTHON_TYPE_FIELD)
    PyObject **PyExc_BaseException;
    PyObject **PyExc_KeyboardInterrupt;
    PyObject **PyExc_OSError;
};
extern struct python_api python;

/* False when the object lacks any part of the API. */
bool python_api_bind(const struct object *interpreter);

bool python_is(PyObject *object, PyObject *type);
/* False for a subclass, whose methods may be the user's. */
bool python_is_exactly(PyObject *object, PyObject *type);
/* These two give NULL for a container of another type, or a missing item. The first borrows. The
 * second gives a new reference: with no GIL, another thread can replace the item at any time. */
PyObject *python_tuple_item(PyObject *tuple, ssize_t index);
PyObject *python_dict_item(PyObject *dict, const char *key);
/* From the object's own __dict__. A new reference. */
PyObject *python_instance_item(PyObject *object, const char *key);
/* An attribute as the built-in `type` defines it, whatever a subclass says. A new reference. */
PyObject *python_attribute(PyObject *object, PyObject *type, const char *name);

/* Appends a str, with a file name's original bytes. False for anything else. */
bool python_append(struct string_builder *builder, PyObject *text);
bool python_append_attribute(struct string_builder *builder, PyObject *object, PyObject *type,
                             const char *name);

bool python_text_contains(PyObject *text, const char *part);
/* 0 for what is not an int. */
long python_integer(PyObject *number);
