#include "preload/python/api.h"

struct python_api python;

static void *bind_symbol(const struct image *image, const char *name, bool *complete)
{
    /* A program that uses a variable of libpython directly holds the only live copy. */
    void *symbol = image_symbol(image, name) ? object_symbol(objects_first(), name) : NULL;
    if (!symbol)
        symbol = image_symbol(image, name);
    *complete = *complete && symbol;
    return symbol;
}

bool python_api_bind(const struct object *interpreter)
{
    struct image image = object_image(interpreter);
    bool complete = true;
#define BIND(name) python.name = bind_symbol(&image, #name, &complete);
#define BIND_FUNCTION(result, name, ...) BIND(name)
    EACH_PYTHON_FUNCTION(BIND_FUNCTION)
    EACH_PYTHON_TYPE(BIND)
    BIND(PyExc_BaseException)
    BIND(PyExc_KeyboardInterrupt)
    BIND(PyExc_OSError)
    return complete;
}

static PyObject *checked(PyObject *result)
{
    if (!result)
        python.PyErr_Clear();
    return result;
}

bool python_is(PyObject *object, PyObject *type)
{
    if (!object)
        return false;
    PyObject *actual = python.PyObject_Type(object);
    bool matches = python.PyType_IsSubtype(actual, type);
    python.Py_DecRef(actual);
    return matches;
}

PyObject *python_tuple_item(PyObject *tuple, ssize_t index)
{
    bool present = python_is(tuple, python.PyTuple_Type) && index < python.PyTuple_Size(tuple);
    return present ? python.PyTuple_GetItem(tuple, index) : NULL;
}

bool python_is_exactly(PyObject *object, PyObject *type)
{
    PyObject *actual = object ? python.PyObject_Type(object) : NULL;
    python.Py_DecRef(actual);
    return actual == type;
}

PyObject *python_dict_item(PyObject *dict, const char *key)
{
    bool is_dict = python_is_exactly(dict, python.PyDict_Type);
    return is_dict ? checked(python.PyMapping_GetItemString(dict, key)) : NULL;
}

PyObject *python_instance_item(PyObject *object, const char *key)
{
    PyObject *dict = object ? checked(python.PyObject_GenericGetDict(object, NULL)) : NULL;
    PyObject *item = python_dict_item(dict, key);
    python.Py_DecRef(dict);
    return item;
}

/* type.__dict__[name].__get__(object) */
PyObject *python_attribute(PyObject *object, PyObject *type, const char *name)
{
    if (!python_is(object, type))
        return NULL;
    /* These have no subclasses, and are asked often. */
    if (type == python.PyCode_Type || type == python.PyFrame_Type ||
        type == python.PyTraceBack_Type)
        return checked(python.PyObject_GetAttrString(object, name));
    PyObject *members = python.PyObject_GetAttrString(type, "__dict__");
    PyObject *member = members ? python.PyMapping_GetItemString(members, name) : NULL;
    PyObject *value = member ? python.PyObject_CallMethod(member, "__get__", "(O)", object) : NULL;
    python.Py_DecRef(member);
    python.Py_DecRef(members);
    return checked(value);
}

static PyObject *encoded(PyObject *text)
{
    if (!python_is(text, python.PyUnicode_Type))
        return NULL;
    return checked(python.PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
}

bool python_append(struct string_builder *builder, PyObject *text)
{
    PyObject *bytes = encoded(text);
    if (bytes)
        string_append(builder, python.PyBytes_AsString(bytes));
    python.Py_DecRef(bytes);
    return bytes;
}

bool python_append_attribute(struct string_builder *builder, PyObject *object, PyObject *type,
                             const char *name)
{
    PyObject *value = python_attribute(object, type, name);
    bool appended = python_append(builder, value);
    python.Py_DecRef(value);
    return appended;
}

bool python_text_contains(PyObject *text, const char *part)
{
    PyObject *bytes = encoded(text);
    bool contains = bytes && string_contains(python.PyBytes_AsString(bytes), part);
    python.Py_DecRef(bytes);
    return contains;
}

long python_integer(PyObject *number)
{
    int overflow;
    return python_is(number, python.PyLong_Type)
               ? python.PyLong_AsLongAndOverflow(number, &overflow)
               : 0;
}
