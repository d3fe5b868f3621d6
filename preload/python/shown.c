#include "preload/python/shown.h"

#include "preload/python/exception.h"
#include "preload/python/frames.h"
#include "preload/python/repeats.h"
#include "preload/runtime/system.h"

enum {
    FAR = 24,
    LOGGING_WARNING = 30,
    SHORTEST_TELLING_MESSAGE = 8,
};

/* A function that shows an exception. */
static const struct presenter {
    char module[32];
    char function[24];
    char variable[12]; /* that holds the exception; "" for the one being handled */
    char level[12];    /* the variable that holds a log's level */
    int reach;         /* how many calls may lie between it and the formatting */
    enum exception_fate fate;
} presenters[] = {
    {"logging", "_log", "exc_info", "level", FAR, EXCEPTION_LOGGED},
    {"loguru._logger", "_log", "exception", "level_no", FAR, EXCEPTION_LOGGED},
    {"IPython.core.interactiveshell", "showtraceback", "value", "", FAR, EXCEPTION_IN_NOTEBOOK},
    {"code", "showtraceback", "", "", FAR, EXCEPTION_IN_NOTEBOOK}, /* the prompt, from 3.13 */
    {"_pytest._code.code", "getrepr", "self", "", FAR, EXCEPTION_IN_TEST},
    {"unittest.result", "addError", "err", "", FAR, EXCEPTION_IN_TEST},
    {"unittest.result", "addFailure", "err", "", FAR, EXCEPTION_IN_TEST},
    {"unittest.result", "addSubTest", "err", "", FAR, EXCEPTION_IN_TEST},
    {"threading", "invoke_excepthook", "", "", 0, EXCEPTION_IN_WORKER},
    {"multiprocessing.process", "_bootstrap", "", "", 0, EXCEPTION_IN_WORKER},
};

/* Only compared: sys.last_value keeps it alive. */
static PyObject *last_uncaught;

void shown_ignore(PyObject *uncaught)
{
    last_uncaught = uncaught;
}

static bool is_news(PyObject *exception, enum exception_fate fate)
{
    return exception_is(exception) && exception != last_uncaught &&
           !python_is(exception, *python.PyExc_KeyboardInterrupt) && repeats_admit(exception, fate);
}

static void record(PyObject *exception, enum exception_fate fate)
{
    if (is_news(exception, fate))
        exception_record(exception, fate);
}

static PyObject *handled_exception(void)
{
    PyObject *type, *exception, *traceback;
    python.PyErr_GetExcInfo(&type, &exception, &traceback);
    python.Py_DecRef(type);
    python.Py_DecRef(traceback);
    return exception;
}

bool shown_is_handling_exception(PyObject *event)
{
    (void)event;
    PyObject *exception = handled_exception();
    bool is_handling = exception_is(exception);
    python.Py_DecRef(exception);
    return is_handling;
}

bool shown_is_end_of_traceback(PyObject *event)
{
    PyObject *object = python_tuple_item(event, 0);
    if (!python_is(object, python.PyTraceBack_Type))
        return false;
    python.Py_IncRef(object);
    PyObject *inner = traceback_step_in(object);
    python.Py_DecRef(inner);
    return !inner;
}

/* The variable holds an exception, a tuple as from sys.exc_info, or pytest's wrapper of one. */
static PyObject *exception_in(PyObject *frame, const char *variable)
{
    PyObject *value = *variable ? frame_variable(frame, variable) : handled_exception();
    if (!value || exception_is(value))
        return value;
    PyObject *wrapped = python_instance_item(value, "_excinfo");
    PyObject *exception = python_tuple_item(wrapped ? wrapped : value, 1);
    python.Py_IncRef(exception);
    python.Py_DecRef(wrapped);
    python.Py_DecRef(value);
    return exception;
}

/* Libraries log their failed probes as debug or info. */
static bool is_loud(const struct presenter *presenter, PyObject *frame)
{
    if (!*presenter->level)
        return true;
    PyObject *level = frame_variable(frame, presenter->level);
    bool loud = python_integer(level) >= LOGGING_WARNING;
    python.Py_DecRef(level);
    return loud;
}

/* Looks outwards from `*frame`, and leaves the presenter's frame there. */
static const struct presenter *find_presenter(PyObject **frame, int reach)
{
    for (int distance = 0; *frame && distance <= reach; distance++) {
        char function[FRAME_NAME_MAX];
        frame_read_function(*frame, function);
        for (const struct presenter *row = presenters; row < presenters + COUNT_OF(presenters);
             row++)
            if (distance <= row->reach && string_equals(function, row->function) &&
                frame_is_in(*frame, row->module))
                return row;
        *frame = frame_step_out(*frame);
    }
    return NULL;
}

/* False when no presenter is at work. */
static bool record_presented(PyObject *frame, int reach)
{
    python.Py_IncRef(frame);
    const struct presenter *presenter = find_presenter(&frame, reach);
    if (presenter && is_loud(presenter, frame)) {
        PyObject *exception = exception_in(frame, presenter->variable);
        record(exception, presenter->fate);
        python.Py_DecRef(exception);
    }
    python.Py_DecRef(frame);
    return presenter;
}

/* print(traceback.format_exc()) raises no event of its own, so the source has to tell. */
static bool is_at_print(PyObject *frame)
{
    static char text[PATH_MAX];

    struct string_builder builder = string_builder_over(text, sizeof text);
    frame_append_source(&builder, frame);
    PyObject *number = python_attribute(frame, python.PyFrame_Type, "f_lineno");
    long lines_before = python_integer(number) - 1;
    python.Py_DecRef(number);

    struct stat status;
    if (!system_stat(text, &status) || !S_ISREG(status.st_mode))
        return false;
    size_t size = (size_t)status.st_size;
    char *source = system_allocate(size + 1);
    if (!source)
        return false;
    system_read_file(text, source, size);
    char *line = source;
    for (; lines_before > 0 && *line; line++)
        lines_before -= *line == '\n';
    line[string_span_until(line, '\n')] = '\0';
    bool prints = string_contains(line, "print(") || string_contains(line, "stderr.write(");
    system_release(source, size + 1);
    return prints;
}

static bool prints_to_memory(PyObject *frame)
{
    char name[FRAME_NAME_MAX];
    struct string_builder builder = string_builder_over(name, sizeof name);
    PyObject *file = frame_variable(frame, "file");
    if (file)
        exception_append_type(&builder, file);
    python.Py_DecRef(file);
    return string_ends_with(name, "StringIO");
}

/* Steps out of the traceback module. `*entry` becomes the call in it that was given the exception,
 * or NULL. Both are new references. */
static PyObject *leave_traceback_module(PyObject **entry, bool *prints)
{
    PyObject *frame = frame_current();
    for (; frame_is_in(frame, "traceback"); frame = frame_step_out(frame)) {
        char function[FRAME_NAME_MAX];
        frame_read_function(frame, function);
        bool is_print = string_equals(function, "print_exception");
        if (*entry || !(is_print || string_equals(function, "format_exception")))
            continue;
        python.Py_IncRef(*entry = frame);
        *prints = is_print;
    }
    return frame;
}

void shown_at_traceback_read(PyObject *event)
{
    (void)event;
    PyObject *entry = NULL;
    bool prints = false;
    PyObject *caller = leave_traceback_module(&entry, &prints);
    if (!record_presented(caller, FAR) && entry) {
        PyObject *exception = frame_variable(entry, "value");
        enum exception_fate fate =
            prints && !prints_to_memory(entry) ? EXCEPTION_PRINTED : EXCEPTION_FORMATTED;
        if (is_news(exception, fate))
            exception_record(exception, is_at_print(caller) ? EXCEPTION_PRINTED : fate);
        python.Py_DecRef(exception);
    }
    python.Py_DecRef(entry);
    python.Py_DecRef(caller);
}

void shown_at_open(PyObject *event)
{
    (void)event;
    record_presented(python.PyEval_GetFrame(), 0);
}

static bool quotes(PyObject *value, PyObject *exception, const char *message)
{
    return value == exception || (string_length(message) >= SHORTEST_TELLING_MESSAGE &&
                                  python_text_contains(value, message));
}

static bool log_call_quotes(PyObject *frame, PyObject *exception)
{
    char message[FRAME_NAME_MAX];
    struct string_builder builder = string_builder_over(message, sizeof message);
    exception_append_message(&builder, exception);

    PyObject *format = frame_variable(frame, "msg");
    PyObject *arguments = frame_variable(frame, "args");
    bool quoted = quotes(format, exception, message);
    PyObject *argument;
    for (ssize_t index = 0; !quoted && (argument = python_tuple_item(arguments, index)); index++)
        quoted = quotes(argument, exception, message);
    python.Py_DecRef(arguments);
    python.Py_DecRef(format);
    return quoted;
}

void shown_at_getframe(PyObject *event)
{
    (void)event;
    PyObject *frame = frame_current();
    /* Past currentframe and findCaller. */
    const struct presenter *presenter = find_presenter(&frame, 2);
    PyObject *exception = handled_exception();
    if (presenter && presenter->fate == EXCEPTION_LOGGED && is_loud(presenter, frame) &&
        log_call_quotes(frame, exception))
        record(exception, EXCEPTION_LOGGED);
    python.Py_DecRef(exception);
    python.Py_DecRef(frame);
}
