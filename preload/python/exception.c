#include "preload/python/exception.h"

#include "preload/python/frames.h"
#include "preload/python/pack.h"
#include "preload/runtime/system.h"
#include "preload/runtime/writer.h"

enum {
    CAUSES_MAX = 8,
    NESTING_MAX = 4,
    TYPE_NAME_MAX = 256,
    MESSAGE_MAX = 32 << 10,
    MARKED_TEXT_MAX = 256,
    OUTER_FRAMES_MAX = 16,
    INNER_FRAMES_MAX = 48,
};

bool exception_is(PyObject *object)
{
    return python_is(object, *python.PyExc_BaseException);
}

/* As a traceback shows it: with the module, unless that is builtins or __main__. */
void exception_append_type(struct string_builder *builder, PyObject *exception)
{
    PyObject *type = python.PyObject_Type(exception);
    python_append_attribute(builder, type, python.PyType_Type, "__module__");
    if (string_equals(builder->text, "builtins") || string_equals(builder->text, "__main__"))
        *builder = string_builder_over(builder->text, builder->capacity);
    string_append(builder, builder->length > 0 ? "." : "");
    python_append_attribute(builder, type, python.PyType_Type, "__qualname__");
    python.Py_DecRef(type);
}

/* Not by PyObject_Str, which runs pending signal handlers, and so could swallow a Ctrl-C. */
static bool append_integer(struct string_builder *builder, PyObject *value)
{
    if (!python_is_exactly(value, python.PyLong_Type))
        return false;
    int overflow;
    long number = python.PyLong_AsLongAndOverflow(value, &overflow);
    if (overflow)
        return false;
    string_append(builder, number < 0 ? "-" : "");
    string_append_number(builder, number < 0 ? -(uint64_t)number : (uint64_t)number);
    return true;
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
        if (nesting < NESTING_MAX && exception_is(argument))
            append_message(builder, argument, nesting + 1);
        else if (!python_append(builder, argument) && !append_integer(builder, argument))
            string_append(builder, "...");
    }
    python.Py_DecRef(arguments);
}

void exception_append_message(struct string_builder *builder, PyObject *exception)
{
    append_message(builder, exception, 0);
}

/* The arguments of an ExceptionGroup are its message and a list. */
static PyObject *first_of_group(PyObject *exception)
{
    PyObject *arguments = python_attribute(exception, *python.PyExc_BaseException, "args");
    PyObject *list = python_tuple_item(arguments, 1);
    PyObject *members = python_is(list, python.PyList_Type) ? python.PyList_AsTuple(list) : NULL;
    PyObject *first = python_tuple_item(members, 0);
    first = exception_is(first) ? first : NULL;
    python.Py_IncRef(first);
    python.Py_DecRef(members);
    python.Py_DecRef(arguments);
    return first;
}

/* A place in a chain of exceptions. It owns a reference. */
struct link {
    PyObject *exception;
    uint32_t depth;
    bool hidden;
};

static struct link chain_start(PyObject *exception)
{
    python.Py_IncRef(exception);
    return (struct link){.exception = exception};
}

/* A context that `from None` hides is followed too: it is often the real cause. */
static void chain_step(struct link *link)
{
    PyObject *outer = link->exception;
    PyObject *inner = first_of_group(outer);
    if (!inner)
        inner = python.PyException_GetCause(outer);
    if (!inner) {
        inner = python.PyException_GetContext(outer);
        PyObject *flag =
            python_attribute(outer, *python.PyExc_BaseException, "__suppress_context__");
        link->hidden = link->hidden || python_integer(flag);
        python.Py_DecRef(flag);
    }
    python.Py_DecRef(outer);
    link->exception = ++link->depth <= CAUSES_MAX && exception_is(inner) ? inner : NULL;
    if (!link->exception)
        python.Py_DecRef(inner);
}

static long line_of(PyObject *entry)
{
    PyObject *number = python_attribute(entry, python.PyTraceBack_Type, "tb_lineno");
    long line = python_integer(number);
    python.Py_DecRef(number);
    return line > 0 ? line : 0;
}

/* Gives the innermost entry of the traceback, as a new reference. */
static PyObject *measure_traceback(PyObject *exception, size_t *length)
{
    PyObject *last = NULL;
    *length = 0;
    for (PyObject *entry = python.PyException_GetTraceback(exception); entry;
         entry = traceback_step_in(entry), ++*length) {
        python.Py_DecRef(last);
        python.Py_IncRef(last = entry);
    }
    return last;
}

static uint32_t hash_place(uint32_t hash, PyObject *exception)
{
    static char text[PATH_MAX];

    size_t length;
    PyObject *entry = measure_traceback(exception, &length);
    PyObject *frame = python_attribute(entry, python.PyTraceBack_Type, "tb_frame");
    struct string_builder builder = string_builder_over(text, sizeof text);
    exception_append_type(&builder, exception);
    string_append_number(&builder, (uint64_t)line_of(entry));
    frame_append_source(&builder, frame);
    python.Py_DecRef(frame);
    python.Py_DecRef(entry);
    return string_hash(hash, text);
}

static uint32_t hash_words(uint32_t hash, PyObject *exception)
{
    char text[MARKED_TEXT_MAX];
    struct string_builder builder = string_builder_over(text, sizeof text);
    exception_append_message(&builder, exception);
    for (const char *letter = text; *letter; letter++)
        if (*letter < '0' || *letter > '9')
            hash = record_hash(hash, letter, 1);
    return hash;
}

struct exception_mark exception_mark(PyObject *exception)
{
    struct exception_mark mark = {RECORD_HASH_SEED, RECORD_HASH_SEED};
    for (struct link link = chain_start(exception); link.exception; chain_step(&link)) {
        mark.place = hash_place(mark.place, link.exception);
        mark.words = hash_words(mark.words, link.exception);
    }
    return mark;
}

/* Leaves the file of the frame's module in `module_file`, unless the frame is left out. */
static void pack_frame(struct string_pack *pack, PyObject *entry, char module_file[PATH_MAX])
{
    static char text[PATH_MAX];

    PyObject *frame = python_attribute(entry, python.PyTraceBack_Type, "tb_frame");
    if (!frame_is_plumbing(frame)) {
        struct string_builder builder = string_builder_over(module_file, PATH_MAX);
        bool has_module = frame_append_file(&builder, frame);
        builder = string_builder_over(text, sizeof text);
        frame_append_source(&builder, frame);
        const char *file = has_module ? module_file : text;
        if (pack_has_room(pack, string_length(file) + 2 * (size_t)FRAME_NAME_MAX)) {
            pack_add(pack, file);
            frame_read_function(frame, text);
            pack_add(pack, text);
            builder = string_builder_over(text, sizeof text);
            string_append_number(&builder, (uint64_t)line_of(entry));
            pack_add(pack, text);
        }
    }
    python.Py_DecRef(frame);
}

static void pack_frames(struct string_pack *pack, PyObject *exception, char module_file[PATH_MAX])
{
    size_t length, index = 0;
    python.Py_DecRef(measure_traceback(exception, &length));
    for (PyObject *entry = python.PyException_GetTraceback(exception); entry;
         entry = traceback_step_in(entry), index++)
        if (index < OUTER_FRAMES_MAX || index + INNER_FRAMES_MAX >= length)
            pack_frame(pack, entry, module_file);
}

static void record_link(const struct link *link, enum exception_fate fate)
{
    static char type[TYPE_NAME_MAX];
    static char message[MESSAGE_MAX];
    static char file[PATH_MAX];

    struct string_builder builder = string_builder_over(type, sizeof type);
    exception_append_type(&builder, link->exception);
    builder = string_builder_over(message, sizeof message);
    exception_append_message(&builder, link->exception);
    file[0] = '\0';

    struct string_pack *pack = pack_start();
    pack->strings[pack->count++] = type;
    pack->strings[pack->count++] = message;
    pack->strings[pack->count++] = file;
    pack_frames(pack, link->exception, file);
    struct record_exception body = {.depth = link->depth, .hidden = link->hidden, .fate = fate};
    record_write(fate == EXCEPTION_UNCAUGHT ? RECORD_PYTHON_EXCEPTION : RECORD_PYTHON_CAUGHT, &body,
                 sizeof body, pack->strings, pack->count);
}

void exception_record(PyObject *exception, enum exception_fate fate)
{
    if (!exception_is(exception))
        return;
    for (struct link link = chain_start(exception); link.exception; chain_step(&link))
        record_link(&link, fate);
}
