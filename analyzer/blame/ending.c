#include "blame/ending.h"

#include <signal.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "blame/handled.h"
#include "blame/modules.h"
#include "knowledge/frameworks.h"
#include "trace/torch.h"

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
                             error->chain->shown_by == SHOWN_BY_NOTEBOOK &&
                             !error_is_of_absence(error);
        if (!best || error->kind > best->kind || is_later_cell)
            best = error;
    }
    return best;
}

/* Where the program's own error only passes a failure on, the cause is looked for in every process.
 */
static void gather_errors(const struct trace *trace, struct ending *ending)
{
    const struct python *program = program_of(trace);
    run_error_list own = {0};
    if (program)
        errors_add_chain(&own, program->process, program->exception);
    const struct run_error *last = most_telling(&own);
    bool is_own_fault = last && last->kind == ERROR_OWN && !error_is_of_absence(last);
    list_each (python, &trace->pythons)
        if (python == program || !is_own_fault || !python_is_probe(trace, python))
            errors_add_chain(&ending->errors, python->process, python->exception);
    ending->failed = has_failed(&trace->run, ending->errors.count > 0);
    ending->signal = ending->failed ? signal_of(&trace->run) : 0;
    list_sort(&ending->errors, by_time);
    const struct run_error *root = python_is_command(trace, program) ? last : NULL;
    const struct run_error *first = list_first(&ending->errors);
    const struct run_error *uncaught = most_telling(&ending->errors);
    bool is_open = !root || root->kind < ERROR_OWN;
    ending->exception = root && !is_open ? root->chain : first ? first->chain : NULL;

    bool is_unaccounted = ending->failed && is_open && !is_own_fault && !ending->signal;
    bool went_on =
        is_own_fault || ending->signal == SIGKILL || optional_is(trace->run.exit_code, 0);
    list_each (python, &trace->pythons)
        list_each (shown, &python->shown) {
            if (shown_is_cured(python, shown) || shown_is_frameworks_probe(shown))
                continue;
            if (is_unaccounted || !shown_is_handled(trace, python, shown, went_on))
                errors_add_chain(&ending->errors, python->process, shown);
            else if (!shown_stayed_in_one_package(shown))
                ending->passed_over = shown;
        }
    list_sort(&ending->errors, by_time);
    const struct run_error *deeper = ending->signal ? uncaught : most_telling(&ending->errors);
    ending->root = is_open && (!root || deeper->kind > root->kind) ? deeper : root;
    /* `| tee` hides the program's status, and a job whose worker died hangs until it is stopped. */
    bool is_hidden = (last && !is_own_fault) ||
                     (uncaught && signal_of(&trace->run) &&
                      !python_is_probe(trace, trace_python_of(trace, uncaught->process)));
    ending->is_troubled = ending->failed || (ending->root && ending->root->kind == ERROR_TELLING &&
                                             (ending->root != uncaught || is_hidden));
}

static run_error_list without_repeats(const struct trace *trace, const run_error_list *errors)
{
    run_error_list distinct = {0};
    struct map seen = {0};
    list_each (error, errors) {
        const struct python *python = trace_python_of(trace, error->process);
        string_list parts = error_files(error);
        list_push(&parts, error->type);
        list_push(&parts, error->message);
        list_push(&parts, python ? text_join(&python->search_path, ":") : "");
        if (map_add(&seen, text_join(&parts, "\n")))
            list_push(&distinct, error);
    }
    return distinct;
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

static bool has_intent(const struct trace *trace, enum intent_kind kind)
{
    list_each (intent, &trace->intents)
        if (intent->kind == kind)
            return true;
    return false;
}

/* Code on top of most frameworks asks whether there is a GPU, and does without. */
static bool imported_only_gpu_frameworks(const struct trace *trace)
{
    bool has_any = false;
    list_each (framework, &trace->frameworks) {
        const struct framework_kind *kind = framework_kind_named(framework->name);
        if (framework->imported && !(kind && kind->needs_gpu))
            return false;
        has_any |= framework->imported;
    }
    return has_any;
}

/* A script that checks for a GPU ends in an assertion, an error of its own, or status 1. */
static bool may_be_for_gpu(const struct trace *trace, const struct ending *ending)
{
    const struct run_error *root = ending->root;
    bool demands = has_intent(trace, INTENT_DEMANDS_GPU);
    bool accepts_cpu = !demands && has_intent(trace, INTENT_ACCEPTS_CPU);
    if (!ending->failed)
        return false;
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
    ending->has_gpu = trace->gpus.count > 0 || gpu_host_has_gpu(trace->gpu_host);
    gather_errors(trace, ending);
    ending->distinct = without_repeats(trace, &ending->errors);
    ending->mystery = mystery_of(trace, ending);
    ending->gpu_modules = modules_settle(trace, ending);
    ending->may_be_for_gpu = may_be_for_gpu(trace, ending);
    ((struct trace *)trace)->ending = ending;

    return ending;
}

const struct run_error *ending_error_with(const struct trace *trace, const char *clue)
{
    list_each (error, &ending_of(trace)->errors)
        if (error_holds(error, clue))
            return error;
    return NULL;
}

const struct run_error *ending_error_matching(const struct trace *trace, const char *patterns)
{
    list_each (error, &ending_of(trace)->errors)
        if (patterns && text_matches_any(error->message, patterns))
            return error;
    return NULL;
}

const char *ending_symptom(const struct trace *trace)
{
    const struct ending *ending = ending_of(trace);
    if (ending->root)
        return error_text(ending->root);
    return ending->signal ? strsignal(ending->signal) : NULL;
}
