/* The uncaught exception and its causes. str() could run the user's code, so a message is made
 * from the exception's arguments. */
#include "preload/python/api.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

enum {
    CAUSES_MAX = 8,
    NESTING_MAX = 4,
    TYPE_NAME_MAX = 256,
    MESSAGE_MAX = 32 << 10,
};

/* As a traceback shows it: with the module, unless that is builtins or __main__. */
static void append_type(struct string_builder *builder, PyObject *exception)
{
    PyObject *type = python.PyObject_Type(exception);
    python_append_attribute(builder, type, python.PyType_Type, "__module__");
    if (string_equals(builder->text, "builtins") || string_equals(builder->text, "__main__"))
        *builder = string_builder_over(builder->text, builder->capacity);
    string_append(builder, builder->length > 0 ? "." : "");
    python_append_attribute(builder, type, python.PyType_Type, "__qualname__");
    python.Py_DecRef(type);
}

static bool append_integer(struct string_builder *builder, PyObject *value)
{
    bool is_integer = python_is_exactly(value, python.PyLong_Type);
    PyObject *text = is_integer ? python.PyObject_Str(value) : NULL;
    python.PyErr_Clear();
    bool appended = python_append(builder, text);
    python.Py_DecRef(text);
    return appended;
}

static bool append_os_error(struct string_builder *builder, PyObject *exception)
{
    PyObject *number = python_attribute(exception, *python.PyExc_OSError, "errno");
    bool has_number = python_is(number, python.PyLong_Type);
    if (has_number) {
        string_append(builder, "[Errno ");
        append_integer(builder, number);
        string_append(builder, "] ");
        python_append_attribute(builder, exception, *python.PyExc_OSError, "strerror");
    }
    PyObject *file = python_attribute(exception, *python.PyExc_OSError, "filename");
    if (has_number && python_is(file, python.PyUnicode_Type)) {
        string_append(builder, ": '");
        python_append(builder, file);
        string_append(builder, "'");
    }
    python.Py_DecRef(file);
    python.Py_DecRef(number);
    return has_number;
}

static void append_message(struct string_builder *builder, PyObject *exception, int nesting)
{
    if (append_os_error(builder, exception))
        return;
    PyObject *arguments = python_attribute(exception, *python.PyExc_BaseException, "args");
    PyObject *argument;
    for (ssize_t index = 0; (argument = python_tuple_item(arguments, index)); index++) {
        if (builder->length + 1 == builder->capacity)
            break;
        string_append(builder, index > 0 ? ", " : "");
        if (nesting < NESTING_MAX && python_is(argument, *python.PyExc_BaseException))
            append_message(builder, argument, nesting + 1);
        else if (!python_append(builder, argument) && !append_integer(builder, argument))
            string_append(builder, "...");
    }
    python.Py_DecRef(arguments);
}

static void find_innermost_file(PyObject *exception, char file[PATH_MAX])
{
    static char candidate[PATH_MAX];

    file[0] = '\0';
    PyObject *entry = python.PyException_GetTraceback(exception);
    while (entry) {
        PyObject *frame = python_attribute(entry, python.PyTraceBack_Type, "tb_frame");
        struct string_builder builder = string_builder_over(candidate, sizeof candidate);
        if (python_append_frame_file(&builder, frame))
            memcpy(file, candidate, builder.length + 1);
        PyObject *inner = python_attribute(entry, python.PyTraceBack_Type, "tb_next");
        python.Py_DecRef(frame);
        python.Py_DecRef(entry);
        entry = inner;
    }
}

static void record_one(PyObject *exception, uint32_t depth)
{
    static char type[TYPE_NAME_MAX];
    static char message[MESSAGE_MAX];
    static char file[PATH_MAX];

    struct string_builder builder = string_builder_over(type, sizeof type);
    append_type(&builder, exception);
    builder = string_builder_over(message, sizeof message);
    append_message(&builder, exception, 0);
    find_innermost_file(exception, file);
    struct record_exception body = {.depth = depth};
    record_write(RECORD_PYTHON_EXCEPTION, &body, sizeof body, RECORD_STRINGS(type, message, file));
}

/* A context that `from None` hides is followed too: it is often the real cause. */
void python_record_exception(PyObject *exception)
{
    python.Py_IncRef(exception);
    for (uint32_t depth = 0;
         depth <= CAUSES_MAX && python_is(exception, *python.PyExc_BaseException); depth++) {
        record_one(exception, depth);
        PyObject *cause = python.PyException_GetCause(exception);
        if (!cause)
            cause = python.PyException_GetContext(exception);
        python.Py_DecRef(exception);
        exception = cause;
    }
    python.Py_DecRef(exception);
}
