#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fold/state.h"

struct formatted {
    struct python *python;
    struct python_exception *exception;
    const char *last_frame; /* as a traceback words it */
    bool quoted;
};

static const enum shown_by shown_by_fate[EXCEPTION_FATE_COUNT] = {
    [EXCEPTION_PRINTED] = SHOWN_BY_PROGRAM,      [EXCEPTION_LOGGED] = SHOWN_BY_LOG,
    [EXCEPTION_IN_NOTEBOOK] = SHOWN_BY_NOTEBOOK, [EXCEPTION_IN_TEST] = SHOWN_BY_TEST,
    [EXCEPTION_IN_WORKER] = SHOWN_BY_WORKER,
};

/* A forked child has its parent's interpreter, and lists only the modules that it adds. */
static struct python *python_of(struct trace *trace, struct fold_process *owner)
{
    if (owner->python)
        return owner->python;
    struct python *python = NEW(struct python);
    if (owner->forked_from && owner->forked_from->python)
        *python = *owner->forked_from->python;
    python->process = owner->process->id;
    python->modules = (python_module_list){0};
    python->exception = NULL;
    python->shown = (python_exception_list){0};
    list_push(&trace->pythons, python);
    return owner->python = python;
}

static void fold_interpreter(struct python *python, const struct record *record)
{
    python->version = record_string(record, 0);
    python->executable = record_string(record, 1);
    python->prefix = record_string(record, 2);
    python->search_path = record_strings_from(record, 3);
}

static const char *absolute(const struct process *process, const char *file)
{
    bool is_relative = file && file[0] != '/' && file[0] != '<';
    return is_relative ? path_normalize(path_join(process->directory, file)) : file;
}

static void fold_module(struct python *python, const struct process *process,
                        const struct record *record)
{
    struct python_module *module = NEW(struct python_module);
    module->name = record_string(record, 0);
    module->file = absolute(process, record_string(record, 1));
    if (module->name)
        list_push(&python->modules, module);
}

static python_frame_list read_frames(const struct process *process, const struct record *record)
{
    python_frame_list frames = {0};
    for (size_t index = 3; index + 3 <= record->strings.count; index += 3) {
        struct python_frame *frame = NEW(struct python_frame);
        frame->file = absolute(process, record_string(record, index));
        frame->function = record_string(record, index + 1);
        int64_t line;
        if (text_to_integer(record_string(record, index + 2), &line))
            frame->line = (int)line;
        if (frame->file && frame->function)
            list_push(&frames, frame);
    }
    return frames;
}

static int earliest_first(const void *left, const void *right)
{
    const struct python_exception *first = left, *second = right;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

/* A worker hands its traceback over as text, which its parent raises within another error. */
static void show_quoted(struct fold *fold, const struct python *quoter, const char *message)
{
    if (!text_contains(message, "Traceback (most recent call last)"))
        return;
    list_each (formatted, &fold->formatted) {
        if (formatted->quoted || !text_contains(message, formatted->last_frame) ||
            !text_contains(message, formatted->exception->message))
            continue;
        formatted->quoted = true;
        if (formatted->python != quoter)
            formatted->exception->shown_by = SHOWN_BY_WORKER;
        list_push(&formatted->python->shown, formatted->exception);
        list_sort(&formatted->python->shown, earliest_first);
    }
}

static void keep_formatted(struct fold *fold, struct python *python,
                           struct python_exception *exception)
{
    const struct python_frame *frame = list_last(&exception->frames);
    if (!frame)
        return;
    struct formatted *formatted = NEW(struct formatted);
    formatted->python = python;
    formatted->exception = exception;
    formatted->last_frame = text_format("line %d, in %s", frame->line, frame->function);
    list_push(&fold->formatted, formatted);
}

/* At an interactive prompt several go uncaught, and the last stands. */
static void keep_exception(struct fold *fold, struct python *python,
                           struct python_exception *exception, enum exception_fate fate)
{
    exception->shown_by = shown_by_fate[fate];
    if (fate == EXCEPTION_UNCAUGHT)
        python->exception = exception;
    else if (fate == EXCEPTION_FORMATTED)
        keep_formatted(fold, python, exception);
    else
        list_push(&python->shown, exception);
}

static void fold_exception(struct fold *fold, struct fold_process *owner,
                           const struct record *record)
{
    struct record_exception body;
    record_body(record, &body, sizeof body);
    if (body.fate >= EXCEPTION_FATE_COUNT)
        return;
    struct python *python = python_of(fold->trace, owner);
    struct python_cause *link = NEW(struct python_cause);
    *link = (struct python_cause){.type = text_or(record_string(record, 0), "exception"),
                                  .message = text_or(record_string(record, 1), ""),
                                  .file = absolute(owner->process, record_string(record, 2)),
                                  .frames = read_frames(owner->process, record),
                                  .hidden = body.hidden};
    if (body.depth == 0) {
        owner->exception = NEW(struct python_exception);
        *owner->exception = (struct python_exception){.type = link->type,
                                                      .message = link->message,
                                                      .file = link->file,
                                                      .frames = link->frames,
                                                      .time_ns = record->time_ns};
        keep_exception(fold, python, owner->exception, body.fate);
    } else if (owner->exception) {
        list_push(&owner->exception->causes, link);
    }
    if (body.fate != EXCEPTION_FORMATTED && !body.hidden)
        show_quoted(fold, python, link->message);
}

void fold_python(struct fold *fold, struct fold_process *owner, const struct record *record)
{
    if (record->type == RECORD_PYTHON)
        fold_interpreter(python_of(fold->trace, owner), record);
    else if (record->type == RECORD_PYTHON_MODULE)
        fold_module(python_of(fold->trace, owner), owner->process, record);
    else if (record->type == RECORD_PYTHON_EXCEPTION || record->type == RECORD_PYTHON_CAUGHT)
        fold_exception(fold, owner, record);
}
