#include "preload/python/python.h"

#include "preload/python/exception.h"
#include "preload/python/frames.h"
#include "preload/python/imports.h"
#include "preload/python/shown.h"
#include "preload/runtime/process.h"
#include "preload/runtime/system.h"

#include <stdatomic.h>

enum {
    CALLER_DEPTH_MAX = 16
};

static _Atomic bool attached;

/* The thread inside the hook. Others skip it meanwhile, which only happens without a GIL or when
 * a collection gives the GIL away, and so the hook's buffers can be static. */
static _Atomic uint32_t hook_pid;

static char caller_file[PATH_MAX];
static char caller_function[FRAME_NAME_MAX];
static _Atomic uint32_t caller_thread;

static void remember_caller(void)
{
    struct string_builder file = string_builder_over(caller_file, sizeof caller_file);
    caller_function[0] = '\0';
    PyObject *frame = frame_current();
    for (int depth = 0; frame && depth < CALLER_DEPTH_MAX; depth++) {
        if (!frame_is_plumbing(frame)) {
            frame_append_file(&file, frame);
            frame_read_function(frame, caller_function);
            break;
        }
        frame = frame_step_out(frame);
    }
    python.Py_DecRef(frame);
    caller_thread = system_thread_id();
}

struct python_caller python_take_caller(void)
{
    if (!caller_thread || caller_thread != system_thread_id())
        return (struct python_caller){0};
    caller_thread = 0;
    return (struct python_caller){caller_file, caller_function};
}

static void on_exec(PyObject *arguments)
{
    python_record_module_of(python_tuple_item(arguments, 0));
}

/* Only the import of an extension carries a file. */
static void on_import(PyObject *arguments)
{
    python_record_extension(python_tuple_item(arguments, 0), python_tuple_item(arguments, 1));
}

static void on_run(PyObject *arguments)
{
    (void)arguments;
    python_record_all_modules();
}

static void on_ctypes_dlopen(PyObject *arguments)
{
    (void)arguments;
    remember_caller();
}

static void on_uncaught_exception(PyObject *arguments)
{
    PyObject *exception = python_tuple_item(arguments, 2);
    exception_record(exception, EXCEPTION_UNCAUGHT);
    shown_ignore(exception);
    python_record_all_modules();
}

/* Source: the "Audit events table" of Python's library reference. */
static const struct event {
    char name[24];
    void (*handle)(PyObject *arguments);
    bool (*matters)(PyObject *arguments); /* NULL when it always does */
} events[] = {
    {"exec", on_exec, NULL},
    {"import", on_import, NULL},
    {"ctypes.dlopen", on_ctypes_dlopen, NULL},
    {"sys.excepthook", on_uncaught_exception, NULL},
    {"object.__getattr__", shown_at_traceback_read, shown_is_end_of_traceback},
    {"open", shown_at_open, shown_is_handling_exception},
    {"sys._getframe", shown_at_getframe, shown_is_handling_exception},
    {"cpython.run_command", on_run, NULL},
    {"cpython.run_file", on_run, NULL},
    {"cpython.run_module", on_run, NULL},
    {"cpython.run_stdin", on_run, NULL},
};

static void handle_alone(void (*handle)(PyObject *arguments), PyObject *arguments)
{
    uint32_t pid = system_pid();
    if (atomic_exchange(&hook_pid, pid) == pid)
        return;
    handle(arguments);
    python.PyErr_Clear();
    hook_pid = 0;
}

static int on_event(const char *name, PyObject *arguments, void *data)
{
    (void)data;
    for (const struct event *event = events; event < events + COUNT_OF(events); event++)
        if (event->name[0] == name[0] && string_equals(event->name, name) &&
            python.Py_IsInitialized() && (!event->matters || event->matters(arguments)))
            handle_alone(event->handle, arguments);
    return 0;
}

/* Python frees a hook with the allocator that it has at the end, and aborts if that is a
 * debugging one that did not allocate it. */
static bool may_change_allocator(void)
{
    const char *const *argument = process_arguments();
    if (!*argument || environment_get(process_environment(), "PYTHONDEVMODE") ||
        environment_get(process_environment(), "PYTHONMALLOC"))
        return true;
    for (argument++; *argument; argument++)
        if (string_after(*argument, "dev") || string_contains(*argument, "Xdev"))
            return true;
    return false;
}

static bool is_interpreter(const struct object *object)
{
    return object_symbol(object, "PySys_AddAuditHook") && python_api_bind(object);
}

void python_attach_before_main(void)
{
    const struct object *object = objects_first();
    if (attached || !object || !string_after(string_base_name(object->path), "python") ||
        may_change_allocator())
        return;
    while (object && object->startup && !is_interpreter(object))
        object = object->next;
    if (object && object->startup && !python.Py_IsInitialized())
        attached = python.PySys_AddAuditHook(on_event, NULL) == 0;
}

/* An interpreter that opens an extension is running and holds the GIL. */
void python_attach_at_dlopen(const struct object *caller, const char *name)
{
    if (attached || !string_ends_with(name, ".so") || !is_interpreter(caller) ||
        !python.Py_IsInitialized() || !python.PyGILState_Check() ||
        atomic_exchange(&attached, true))
        return;
    if (python.PySys_AddAuditHook(on_event, NULL) != 0)
        python.PyErr_Clear();
    handle_alone(on_run, NULL);
}
