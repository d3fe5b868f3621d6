#include "preload/python/frames.h"

PyObject *frame_current(void)
{
    PyObject *frame = python.PyEval_GetFrame();
    python.Py_IncRef(frame);
    return frame;
}

static PyObject *step(PyObject *object, PyObject *type, const char *link)
{
    PyObject *next = python_attribute(object, type, link);
    python.Py_DecRef(object);
    if (python_is(next, type))
        return next;
    python.Py_DecRef(next);
    return NULL;
}

PyObject *frame_step_out(PyObject *frame)
{
    return step(frame, python.PyFrame_Type, "f_back");
}

PyObject *traceback_step_in(PyObject *entry)
{
    return step(entry, python.PyTraceBack_Type, "tb_next");
}

static bool append_global(struct string_builder *builder, PyObject *frame, const char *name)
{
    PyObject *globals = python_attribute(frame, python.PyFrame_Type, "f_globals");
    PyObject *value = python_dict_item(globals, name);
    bool appended = python_append(builder, value);
    python.Py_DecRef(value);
    python.Py_DecRef(globals);
    return appended;
}

static void append_from_code(struct string_builder *builder, PyObject *frame, const char *name)
{
    PyObject *code = python_attribute(frame, python.PyFrame_Type, "f_code");
    python_append_attribute(builder, code, python.PyCode_Type, name);
    python.Py_DecRef(code);
}

void frame_read_function(PyObject *frame, char name[FRAME_NAME_MAX])
{
    struct string_builder builder = string_builder_over(name, FRAME_NAME_MAX);
    append_from_code(&builder, frame, "co_name");
}

static void read_module(PyObject *frame, char name[FRAME_NAME_MAX])
{
    struct string_builder builder = string_builder_over(name, FRAME_NAME_MAX);
    append_global(&builder, frame, "__name__");
}

bool frame_is_in(PyObject *frame, const char *module)
{
    char name[FRAME_NAME_MAX];
    read_module(frame, name);
    return string_equals(name, module);
}

bool frame_is_plumbing(PyObject *frame)
{
    char name[FRAME_NAME_MAX];
    read_module(frame, name);
    name[string_span_until(name, '.')] = '\0';
    return string_equals(name, "ctypes") || string_equals(name, "importlib") ||
           string_after(name, "_frozen_importlib");
}

bool frame_append_file(struct string_builder *builder, PyObject *frame)
{
    return append_global(builder, frame, "__file__");
}

void frame_append_source(struct string_builder *builder, PyObject *frame)
{
    append_from_code(builder, frame, "co_filename");
}

PyObject *frame_variable(PyObject *frame, const char *name)
{
    PyObject *variables = python_attribute(frame, python.PyFrame_Type, "f_locals");
    PyObject *value = variables ? python.PyMapping_GetItemString(variables, name) : NULL;
    python.PyErr_Clear();
    python.Py_DecRef(variables);
    return value;
}
