#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fold/state.h"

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
    return file && file[0] != '/' ? path_normalize(path_join(process->directory, file)) : file;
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

/* At an interactive prompt there are several, and the last stands. */
static void fold_exception(struct python *python, const struct process *process,
                           const struct record *record)
{
    struct record_exception body;
    record_body(record, &body, sizeof body);
    const char *type = text_or(record_string(record, 0), "exception");
    const char *message = text_or(record_string(record, 1), "");
    const char *file = absolute(process, record_string(record, 2));
    if (body.depth == 0) {
        python->exception = NEW(struct python_exception);
        *python->exception = (struct python_exception){
            .type = type, .message = message, .file = file, .time_ns = record->time_ns};
    } else if (python->exception) {
        struct python_cause *cause = NEW(struct python_cause);
        *cause = (struct python_cause){.type = type, .message = message, .file = file};
        list_push(&python->exception->causes, cause);
    }
}

void fold_python(struct trace *trace, struct fold_process *owner, const struct record *record)
{
    if (record->type == RECORD_PYTHON)
        fold_interpreter(python_of(trace, owner), record);
    else if (record->type == RECORD_PYTHON_MODULE)
        fold_module(python_of(trace, owner), owner->process, record);
    else if (record->type == RECORD_PYTHON_EXCEPTION)
        fold_exception(python_of(trace, owner), owner->process, record);
}
