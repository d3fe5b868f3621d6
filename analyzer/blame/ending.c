#include "blame/handled.h"

#include <signal.h>

#include "knowledge/build_tools.h"
#include "knowledge/frameworks.h"

enum {
    /* A shell reports a child's signal as this plus its number. */
    SHELL_SIGNAL_BASE = 128,
    USAGE_STATUS = 2,
};

static int signal_of(const struct run *run)
{
    if (run->exit_signal.known)
        return (int)run->exit_signal.value;
    int64_t number = run->exit_code.known ? run->exit_code.value - SHELL_SIGNAL_BASE : 0;
    return number > 0 && number <= SIGSYS ? (int)number : 0;
}

static bool has_failed(const struct run *run, bool has_uncaught)
{
    if (!run->exit_code.known && !run->exit_signal.known)
        return has_uncaught;
    int number = signal_of(run);
    if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGPIPE)
        return false;
    return number || run->exit_code.value != 0;
}

static int by_time(const void *left_item, const void *right_item)
{
    const struct run_error *left = left_item, *right = right_item;
    return (left->chain->time_ns > right->chain->time_ns) -
           (left->chain->time_ns < right->chain->time_ns);
}

static const struct run_error *most_telling(const run_error_list *errors)
{
    const struct run_error *best = NULL;
    list_each (error, errors) {
        /* In a notebook, earlier cells are past, but for one that left a name undefined. */
        bool is_later_cell = best && error->chain != best->chain &&
                             error->chain->shown_by == SHOWN_BY_NOTEBOOK && !error->is_of_absence;
        if (!best || error->kind > best->kind || is_later_cell)
            best = error;
    }
    return best;
}

static enum sequel sequel_of(const struct trace *trace, const struct ending *ending,
                             bool is_own_fault)
{
    if (is_own_fault || ending->signal == SIGKILL || optional_is(trace->run.exit_code, 0))
        return SEQUEL_WENT_ON;
    bool is_accounted = ending->signal || (ending->root && ending->root->kind >= ERROR_OWN);
    return ending->failed && !is_accounted ? SEQUEL_UNACCOUNTED : SEQUEL_UNCLEAR;
}

/* Where the program's own error only passes a failure on, any process may have the cause. */
static void gather_errors(const struct trace *trace, struct ending *ending)
{
    const struct python *program = program_of(trace);
    run_error_list own = errors_of_chain(trace, maybe(program, process), maybe(program, exception));
    const struct run_error *last = most_telling(&own);
    bool is_own_fault = last && last->kind == ERROR_OWN && !last->is_of_absence;
    list_each (python, &trace->pythons)
        if (python == program)
            list_extend(&ending->errors, own);
        else if (!is_own_fault || !python_is_probe(trace, python))
            list_extend(&ending->errors,
                        errors_of_chain(trace, python->process, python->exception));
    list_sort(&ending->errors, by_time);
    const struct run_error *uncaught = most_telling(&ending->errors);
    ending->failed = has_failed(&trace->run, uncaught);
    ending->signal = ending->failed ? signal_of(&trace->run) : 0;
    ending->root = python_is_command(trace, program) ? last : NULL;
    bool is_open = !ending->root || ending->root->kind < ERROR_OWN;
    ending->exception = maybe(is_open ? list_first(&ending->errors) : ending->root, chain);

    ending_add_shown(trace, ending, sequel_of(trace, ending, is_own_fault));
    list_sort(&ending->errors, by_time);
    const struct run_error *deeper = ending->signal ? uncaught : most_telling(&ending->errors);
    if (is_open && (!ending->root || deeper->kind > ending->root->kind))
        ending->root = deeper;
    /* `| tee` hides the program's status, and a job whose worker died hangs until it is stopped. */
    bool is_hidden = (last && !is_own_fault) ||
                     (uncaught && signal_of(&trace->run) &&
                      !python_is_probe(trace, trace_python_of(trace, uncaught->process)));
    ending->is_troubled = ending->failed || (maybe(ending->root, kind) == ERROR_TELLING &&
                                             (ending->root != uncaught || is_hidden));
}

static bool is_new_to_program(const struct trace *trace, const struct run_error *error,
                              struct map *seen)
{
    const struct python *python = trace_python_of(trace, error->process);
    const char *path = python ? text_join(&python->search_path, ":") : "";
    return !path_is_of_isolated_build(path) &&
           map_add(seen, text_format("%s\n%s\n%s\n%s", text_join(&error->files, "\n"), error->type,
                                     error->message, path));
}

static enum mystery mystery_of(const struct trace *trace, const struct ending *ending)
{
    const struct run_error *root = ending->root;
    if (!ending->failed || ending->signal == SIGKILL || (root && root->kind == ERROR_OWN))
        return MYSTERY_NONE;
    if (root)
        return root->kind == ERROR_TELLING ? MYSTERY_TELLING : MYSTERY_VAGUE;
    bool is_usage = trace->pythons.count && optional_is(trace->run.exit_code, USAGE_STATUS);
    return is_usage ? MYSTERY_TELLING : MYSTERY_SILENT;
}

/* Code on top of most frameworks asks whether there is a GPU, and does without. */
static bool imported_only_gpu_frameworks(const struct trace *trace)
{
    framework_list imported = those_of(framework, trace->frameworks, framework->imported);
    return imported.count &&
           !any_of(framework, imported, !maybe(framework_kind_named(framework->name), needs_gpu));
}

/* A script that checks for a GPU ends in an assertion, an error of its own, or status 1. */
static bool may_be_for_gpu(const struct trace *trace, const struct run_error *root)
{
    bool demands = any_of(intent, trace->intents, intent->kind == INTENT_DEMANDS_GPU);
    bool accepts_cpu =
        !demands && any_of(intent, trace->intents, intent->kind == INTENT_ACCEPTS_CPU);
    if (!root)
        return !trace->pythons.count || (optional_is(trace->run.exit_code, 1) && !accepts_cpu);
    if (text_matches_any(root->type, "*ImportError ModuleNotFoundError OSError"))
        return false;
    if (text_equal(root->type, "AssertionError") && !*root->message)
        return !accepts_cpu;
    if (root->kind < ERROR_OWN)
        return demands || (!accepts_cpu && imported_only_gpu_frameworks(trace));
    return text_matches_any(root->message, "*CUDA* *cuda* *GPU* *gpu*") &&
           !text_matches_any(root->message, "*.so* *operator* *compile* *CUDA_HOME* *nvcc*");
}

const struct ending *ending_of(const struct trace *trace)
{
    if (trace->ending)
        return trace->ending;
    struct ending *ending = NEW(struct ending);
    struct map seen = {0};
    ending->has_gpu = trace->gpus.count > 0 || gpu_host_has_gpu(trace->gpu_host);
    gather_errors(trace, ending);
    if (ending->is_troubled)
        ending->program_errors =
            those_of(error, ending->errors, is_new_to_program(trace, error, &seen));
    ending->mystery = mystery_of(trace, ending);
    ending->gpu_modules = modules_settle(trace, ending);
    ending->may_be_for_gpu = ending->failed && may_be_for_gpu(trace, ending->root);
    return ((struct trace *)trace)->ending = ending;
}

const struct run_error *ending_error_with(const struct trace *trace, const char *clue)
{
    return first_of(error, ending_of(trace)->errors, error_holds(error, clue));
}

const struct run_error *ending_error_matching(const struct trace *trace, const char *patterns)
{
    return first_of(error, ending_of(trace)->errors, text_matches_any(error->message, patterns));
}

const char *ending_symptom(const struct trace *trace)
{
    const struct ending *ending = ending_of(trace);
    return text_or(error_text(ending->root), ending->signal ? strsignal(ending->signal) : NULL);
}
