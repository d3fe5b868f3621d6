#include "blame/handled.h"

#include "base/map.h"
#include "base/text.h"
#include "blame/errors.h"
#include "graph/errors.h"
#include "knowledge/frameworks.h"

bool python_is_command(const struct trace *trace, const struct python *python)
{
    const struct process *process = python ? trace_process(trace, python->process) : NULL;
    return process && process->pid == trace->run.pid;
}

const struct python *program_of(const struct trace *trace)
{
    struct map pythons = {0};
    const struct python *command = NULL, *last = NULL;
    list_each (python, &trace->pythons) {
        map_add(&pythons, text_format("%d", python->process));
        command = python_is_command(trace, python) ? python : command;
    }
    if (command)
        return command;
    list_each (python, &trace->pythons) {
        const struct process *above = trace_process(trace, python->process);
        while (above && (above = trace_parent(trace, above)) &&
               !map_has(&pythons, text_format("%d", above->id)))
            continue;
        if (!above && (!last || python->process > last->process))
            last = python;
    }
    return last;
}

bool python_is_probe(const struct trace *trace, const struct python *python)
{
    const struct process *process = python ? trace_process(trace, python->process) : NULL;
    return process && !process->forked && !python_is_command(trace, python) &&
           text_contains(text_join(&process->arguments, " "), " -c import ");
}

bool shown_is_cured(const struct python *python, const struct python_exception *shown)
{
    const struct python_cause *innermost = list_last(&shown->causes);
    struct miss miss = miss_parse(innermost ? innermost->message : shown->message);
    if (miss.module && !miss.name && shown->shown_by != SHOWN_BY_TEST)
        list_each (module, &python->modules)
            if (text_equal(module->name, miss.module))
                return true;
    return false;
}

bool shown_stayed_in_one_package(const struct python_exception *shown)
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

bool shown_is_frameworks_probe(const struct python_exception *shown)
{
    const struct python_frame *catcher = list_first(&shown->frames);
    return shown->shown_by == SHOWN_BY_LOG && catcher && shown_stayed_in_one_package(shown) &&
           framework_kind_named(source_import_name(catcher->file));
}

static bool is_of_an_import(const struct python_exception *shown)
{
    return text_matches_any(shown->type, "ImportError ModuleNotFoundError") ||
           (shown->frames.count > 1 && text_equal(shown->frames.items[1]->function, "<module>"));
}

/* A package may log that one of its probes failed, and a program that an optional import did, and
 * carry on as they were meant to. Tests that pass have expected their errors. */
bool shown_is_handled(const struct trace *trace, const struct python *python,
                      const struct python_exception *shown, bool went_on)
{
    list_each (module, &python->modules)
        if (text_equal(module->name, "_pytest") && optional_is(trace->run.exit_code, 0))
            return true;
    if (shown->shown_by != SHOWN_BY_LOG && shown->shown_by != SHOWN_BY_PROGRAM)
        return shown->shown_by == SHOWN_BY_TEST && optional_is(trace->run.exit_code, 0);
    return shown_stayed_in_one_package(shown) || (is_of_an_import(shown) && went_on);
}
