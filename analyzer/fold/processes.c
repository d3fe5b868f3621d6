#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fold/environment.h"
#include "fold/state.h"

/* These load nothing, so not seeing them loses nothing. ctypes and Triton look libraries up with
 * ldconfig, and ldd offers each file to the 32-bit loader. */
static const char harmless_programs[] = "ldconfig ldconfig.real ld-linux.so.2 ld-linux-x32.so.2 "
                                        "cudatrace";

static const char *const untraced_reasons[] = {
    [UNTRACED_STATIC] = "it is linked statically",
    [UNTRACED_PRIVILEGED] = "it is setuid or setgid",
    [UNTRACED_OTHER_MACHINE] = "it is 32-bit or for another architecture",
    [UNTRACED_ENVIRONMENT] = "it was started without cudatrace's environment variables",
    [UNTRACED_OTHER_USER] = "it changed to another user",
};

struct key {
    char text[40];
};

static struct key key_of(uint64_t image, uint32_t pid)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%" PRIx64 ":%" PRIx32, image, pid);
    return key;
}

static struct fold_process *find(const struct fold *fold, uint64_t image, uint32_t pid)
{
    return map_get(&fold->processes, key_of(image, pid).text);
}

static struct fold_process *find_living(const struct fold *fold, uint32_t pid)
{
    return map_get(&fold->processes_by_pid, key_of(0, pid).text);
}

static struct fold_process *add(struct fold *fold, const struct record *record,
                                struct process *process)
{
    struct fold_process *owner = NEW(struct fold_process);
    owner->process = process ? process : trace_add_process(fold->trace);
    owner->process->pid = (int)record->pid;
    owner->process->started_ns = record->time_ns;
    map_put(&fold->processes, text_copy(key_of(record->image, record->pid).text), owner);
    map_put(&fold->processes_by_pid, text_copy(key_of(0, record->pid).text), owner);
    return owner;
}

static struct fold_process *fold_exec(struct fold *fold, const struct record *record)
{
    struct record_process body;
    record_body(record, &body, sizeof body);
    struct fold_process *parent = find_living(fold, record->pid);
    if (parent && parent->restarting) {
        parent->replaced = true;
        parent->process->audited = parent->process->never_started = body.audited;
        struct fold_process *restart = add(fold, record, parent->process);
        restart->earlier_image = parent->earlier_image;
        return restart;
    }
    /* Under another parent, the same pid is more likely a new process than an exec. */
    bool is_exec = parent && parent->process->ppid == (int)body.ppid;
    struct fold_process *owner = add(fold, record, NULL);
    if (is_exec) {
        owner->earlier_image = parent;
        parent->executed_another = true;
    } else {
        parent = find_living(fold, body.ppid);
    }

    struct process *process = owner->process;
    process->parent = parent ? parent->process->id : 0;
    process->ppid = (int)body.ppid;
    process->audited = body.audited;
    process->never_started = body.audited;
    process->executable = record_string(record, 0);
    process->directory = record_string(record, 1);
    process->arguments = record_strings_from(record, 2);
    return owner;
}

static struct fold_process *fold_fork(struct fold *fold, const struct record *record)
{
    struct record_fork body;
    record_body(record, &body, sizeof body);
    struct fold_process *owner = find(fold, record->image, record->pid);
    const struct fold_process *ancestor = find(fold, record->image, body.ancestor);
    /* The child of a vfork wrote to memory that it shared with this process. */
    if (owner && ancestor && (ancestor == owner || ancestor->forked_from == owner))
        return owner;
    /* Another of its threads may have written first; or else the pid has come round again. */
    if (!owner || owner->fork_ancestor || owner->process->executable)
        owner = add(fold, record, NULL);

    struct process *process = owner->process;
    struct process own = *process;
    if (ancestor)
        *process = *ancestor->process;
    process->id = own.id;
    process->pid = own.pid;
    process->started_ns = own.started_ns;
    process->exit_code = process->exit_signal = (struct optional){0};
    process->ended_ns = 0;
    process->parent = ancestor ? ancestor->process->id : 0;
    process->ppid = (int)body.ppid;
    process->forked = true;
    owner->forked_from = ancestor;
    owner->fork_ancestor = body.ancestor;
    return owner;
}

static void fold_untraced(struct trace *trace, const struct record *record)
{
    struct record_untraced body;
    record_body(record, &body, sizeof body);
    const char *program = text_or(record_string(record, 0), "a child");
    if (text_matches_any(path_name(program), harmless_programs))
        return;
    const char *reason =
        body.reason < ARRAY_COUNT(untraced_reasons) ? untraced_reasons[body.reason] : NULL;
    trace_add_gap(trace, GAP_PROCESS_UNTRACED, "%s ran untraced, because %s", program,
                  text_or(reason, "the tracer could not follow"));
}

static void end_process(struct fold *fold, uint32_t pid, struct optional code,
                        struct optional signal, int64_t time_ns)
{
    struct fold_process *image = find_living(fold, pid);
    if (image)
        map_put(&fold->processes_by_pid, text_copy(key_of(0, pid).text), NULL);
    for (; image; image = image->earlier_image) {
        image->process->exit_code = code;
        image->process->exit_signal = signal;
        image->process->ended_ns = time_ns;
    }
}

static void fold_ended(struct fold *fold, const struct record *record)
{
    struct record_ended body;
    record_body(record, &body, sizeof body);
    struct optional code = {WIFEXITED(body.status), WEXITSTATUS(body.status)};
    struct optional signal = {WIFSIGNALED(body.status), WTERMSIG(body.status)};
    end_process(fold, body.pid, code, signal, record->time_ns);
}

void fold_processes_finish(struct fold *fold)
{
    const struct run *run = &fold->trace->run;
    if (run->exit_code.known || run->exit_signal.known)
        end_process(fold, (uint32_t)run->pid, run->exit_code, run->exit_signal, run->duration_ns);
}

/* The reader keeps each string once, so their addresses say what they are. */
static variable_list shared_environment(struct fold *fold, const string_list *entries)
{
    uint64_t hash = 0;
    list_each (entry, entries)
        hash = (hash ^ hash >> 29 ^ (uintptr_t)entry) * UINT64_C(0x9e3779b97f4a7c15);
    struct key key = key_of(hash, (uint32_t)entries->count);
    variable_list *variables = map_get(&fold->environments, key.text);
    if (!variables) {
        variables = NEW(variable_list);
        *variables = environment_select(entries);
        map_put(&fold->environments, text_copy(key.text), variables);
    }
    return *variables;
}

struct fold_process *fold_process(struct fold *fold, const struct record *record)
{
    if (record->type == RECORD_PROCESS)
        return fold_exec(fold, record);
    if (record->type == RECORD_FORK)
        return fold_fork(fold, record);
    if (record->type == RECORD_UNTRACED) {
        fold_untraced(fold->trace, record);
        return NULL;
    }
    if (record->type == RECORD_ENDED) {
        fold_ended(fold, record);
        return NULL;
    }
    struct fold_process *owner = find(fold, record->image, record->pid);
    if (!owner)
        owner = add(fold, record, NULL);
    if (record->type == RECORD_STARTED || record->type == RECORD_RESTART)
        owner->process->never_started = false;
    owner->restarting = record->type == RECORD_RESTART;
    /* After a restart, the first is the one that the user gave. */
    if (record->type == RECORD_ENVIRONMENT && !owner->process->environment.count) {
        owner->process->environment = shared_environment(fold, &record->strings);
        owner->process->rank = environment_rank(&owner->process->environment);
    }
    return owner;
}
