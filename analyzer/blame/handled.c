#include "blame/handled.h"

#include "knowledge/frameworks.h"

bool python_is_command(const struct trace *trace, const struct python *python)
{
    const struct process *process = python ? trace_process(trace, python->process) : NULL;
    return process && process->pid == trace->run.pid;
}

static bool is_below(const struct trace *trace, const struct python *python, const struct map *ids)
{
    const struct process *above = trace_process(trace, python->process);
    while (above && (above = trace_parent(trace, above)))
        if (map_has(ids, text_format("%d", above->id)))
            return true;
    return false;
}

const struct python *program_of(const struct trace *trace)
{
    const struct python *command =
        last_of(python, trace->pythons, python_is_command(trace, python));
    if (command)
        return command;
    struct map ids = {0};
    list_each (python, &trace->pythons)
        map_add(&ids, text_format("%d", python->process));
    return best_of(python, trace->pythons,
                   is_below(trace, python, &ids) ? 0 : 1L + python->process);
}

bool python_is_probe(const struct trace *trace, const struct python *python)
{
    const struct process *process = python ? trace_process(trace, python->process) : NULL;
    return process && !process->forked && !python_is_command(trace, python) &&
           text_contains(text_join(&process->arguments, " "), " -c import ");
}

static bool has_imported(const struct python *python, const char *name)
{
    return any_of(module, python->modules, text_equal(module->name, name));
}

/* It never left the package that caught it, or that package's plug-ins. */
static bool stayed_in_one_package(const struct python_exception *shown)
{
    const char *catcher = NULL;
    list_each (frame, &shown->frames) {
        const char *package = source_import_name(frame->file);
        catcher = text_or(catcher, package);
        if (!source_is_installed(frame->file) || (package && !text_starts_with(package, catcher)))
            return false;
    }
    return true;
}

/* It missed a module that was found later on, as after a notebook's %pip install. Or a framework
 * logged that a backend is not there, and took the others. */
static bool is_settled(const struct python *python, const struct python_exception *shown)
{
    const struct python_cause *innermost = list_last(&shown->causes);
    struct miss miss = miss_parse(innermost ? innermost->message : shown->message);
    const char *catcher = source_import_name(maybe(list_first(&shown->frames), file));
    return (miss.module && !miss.name && shown->shown_by != SHOWN_BY_TEST &&
            has_imported(python, miss.module)) ||
           (shown->shown_by == SHOWN_BY_LOG && framework_kind_named(catcher) &&
            stayed_in_one_package(shown));
}

/* A package may log that one of its probes failed, and a program that an optional import did, and
 * carry on as they were meant to. Tests that pass have expected their errors. */
static bool is_handled(const struct trace *trace, const struct python *python,
                       const struct python_exception *shown, enum sequel sequel)
{
    bool is_of_import =
        text_matches_any(shown->type, "ImportError ModuleNotFoundError") ||
        (shown->frames.count > 1 && text_equal(shown->frames.items[1]->function, "<module>"));
    if (optional_is(trace->run.exit_code, 0) &&
        (shown->shown_by == SHOWN_BY_TEST || has_imported(python, "_pytest")))
        return true;
    return (shown->shown_by == SHOWN_BY_LOG || shown->shown_by == SHOWN_BY_PROGRAM) &&
           (stayed_in_one_package(shown) || (is_of_import && sequel == SEQUEL_WENT_ON));
}

void ending_add_shown(const struct trace *trace, struct ending *ending, enum sequel sequel)
{
    list_each (python, &trace->pythons)
        list_each (shown, &python->shown) {
            if (is_settled(python, shown))
                continue;
            if (sequel == SEQUEL_UNACCOUNTED || !is_handled(trace, python, shown, sequel))
                list_extend(&ending->errors, errors_of_chain(trace, python->process, shown));
            else if (!stayed_in_one_package(shown))
                ending->passed_over = shown;
        }
}
