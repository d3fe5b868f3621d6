#include "facts/search/ending.h"

#include <string.h>

#include "base/error.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "facts/search/failure.h"
#include "facts/search/link.h"
#include "facts/search/trail.h"
#include "os/disk.h"

static bool run_failed(const struct run *run)
{
    return run->exit_signal.known || (run->exit_code.known && run->exit_code.value != 0);
}

static const char *command_path(const struct run *run)
{
    const char *name = list_first(&run->command);
    if (!name)
        return NULL;
    const char *path = strchr(name, '/')
                           ? path_join(run->directory, name)
                           : disk_find_program(name, variables_get(&run->environment, "PATH"));
    return path ? disk_real_path(path) : NULL;
}

void ending_add_unstarted_command(struct search_model *model)
{
    struct trace *trace = model->trace;
    const struct run *run = &trace->run;
    if (trace->processes.count || !run_failed(run))
        return;
    struct process command = {
        .pid = run->pid,
        .executable = command_path(run),
        .arguments = run->command,
        .directory = run->directory,
        .environment = run->environment,
        .never_started = true,
    };
    if (!command.executable)
        return;
    struct history history = history_of(model, &command);
    if (!failure_of_startup(&history))
        return;
    struct process *process = trace_add_process(trace);
    command.id = process->id;
    *process = command;
    describe_file(trace, process->executable);
}

/* The request that the first fault is about. */
static struct load blamed_request(const struct load_diagnosis *diagnosis)
{
    const struct missing_library *library = list_first(&diagnosis->missing_libraries);
    const struct damaged_file *damaged = list_first(&diagnosis->damaged_files);
    const struct missing_version *version = list_first(&diagnosis->missing_versions);
    const struct missing_symbol *symbol = list_first(&diagnosis->missing_symbols);
    if (library)
        return (struct load){.name = library->name, .requested_by = library->needed_by};
    if (damaged)
        return (struct load){.name = path_name(damaged->path),
                             .requested_by = damaged->needed_by,
                             .path = damaged->path};
    const char *needer = version ? version->needed_by : symbol->needed_by;
    return (struct load){.name = needer, .path = needer};
}

static struct load *add_failed_load(const struct history *history, struct image *image,
                                    const struct load_diagnosis *diagnosis)
{
    struct trace *trace = history->model->trace;
    struct load *load = NEW(struct load);
    *load = blamed_request(diagnosis);
    load->process = history->process->id;
    load->time_ns = trace->run.duration_ns;
    load->failed = true;
    load->requester_inferred = load->requested_by != NULL;
    if (diagnosis->missing_libraries.count) {
        link_program(image);
        trail_explain(image, load);
    }
    list_push(&trace->loads, load);
    list_push(&history->process->loads, load);
    return load;
}

/* A shell or mpirun passes the status on. CalledProcessError and torchrun quote it. */
static bool saw_loaders_status(const struct trace *trace)
{
    list_each (python, &trace->pythons)
        if (python->exception &&
            text_matches_any(python->exception->message, "127,* *exitcode*:?127[!0-9]*"))
            return true;
    return optional_is(trace->run.exit_code, EXIT_NOT_FOUND);
}

/* The loader exits with 127. Where nobody was seen to wait, the last process to start is the
 * likeliest to have given that status. */
static bool may_have_died_in_a_call(const struct trace *trace, const struct process *process)
{
    if (process->exit_code.known || process->exit_signal.known)
        return optional_is(process->exit_code, EXIT_NOT_FOUND);
    return process == list_last(&trace->processes) && saw_loaders_status(trace);
}

bool ending_is_suspect(const struct trace *trace, const struct process *process)
{
    return process->never_started || may_have_died_in_a_call(trace, process);
}

static struct load_diagnosis *diagnose_startup(const struct history *history)
{
    struct map *conclusions = &history->model->conclusions;
    if (!map_has(conclusions, history->key))
        map_put(conclusions, history->key, failure_of_startup(history));
    return map_get(conclusions, history->key);
}

void ending_explain(const struct history *history, struct image *image)
{
    const struct process *process = history->process;
    struct load_diagnosis *diagnosis = NULL;
    if (process->never_started)
        diagnosis = diagnose_startup(history);
    else if (may_have_died_in_a_call(history->model->trace, process))
        diagnosis = failure_of_call(history, image);
    if (!diagnosis)
        return;
    if (process->never_started)
        list_each (load, &process->loads)
            if (load->failed && load->kind == LOAD_NEEDED) {
                load->diagnosis = diagnosis;
                load->recovered = false;
                return;
            }
    add_failed_load(history, image, diagnosis)->diagnosis = diagnosis;
}
