/* Two OpenMP runtimes. LLVM's, and Intel's that is built from it, abort when one starts second. */
#include <signal.h>

#include "rules/rule.h"

#define INTELS "libiomp5"

/* GNU's takes no part. conda's libgomp may be a link to LLVM's, so the real path decides. */
static bool is_shared_runtime(const struct load *load)
{
    return text_matches_any(library_stem(load->path), "libomp libomp5 " INTELS);
}

/* A runtime starts at its first use. It looks for optional libraries, and then for a rival.
 * One that is linked into another file shows itself by that look. */
static bool has_started(const struct process *process, const struct load *runtime)
{
    return any_of(load, process->loads,
                  load->kind == LOAD_DLOPEN && text_equal(load->requested_by, runtime->path) &&
                      (text_equal(load->name, "libarcher.so") || is_shared_runtime(runtime)));
}

/* The package that was asked for, and not the links in between. */
static const char *user_of(const struct trace *trace, const struct process *process,
                           const struct load *runtime)
{
    const char *user = process->executable;
    list_each (load, &process->loads) {
        if (load->kind == LOAD_DLOPEN)
            user = load == runtime ? text_or(load->python_caller, load->path) : load->path;
        if (load == runtime)
            break;
    }
    return words_user(trace, text_equal(user, process->executable) ? runtime->requested_by : user);
}

static void check_abort(const struct trace *trace, struct finding *finding,
                        const struct process *process, const char *last_asker)
{
    load_list started = those_of(load, process->loads, !load->failed && has_started(process, load));
    const struct load *first = last_of(load, started, !text_equal(load->path, last_asker));
    const struct load *second = last_of(load, started, text_equal(load->path, last_asker));
    if (!first || !second || variables_get(&process->environment, "KMP_DUPLICATE_LIB_OK"))
        return;
    const char *users[] = {user_of(trace, process, first), user_of(trace, process, second)};
    finding_add(
        finding, FINDING_OPENMP_CONFLICT, HARM_GRAVE,
        "%s and %s each start their own OpenMP, and the second refuses to run beside the first.",
        users[0], users[1]);
    finding->fault.signs = "*SIGABRT*";
    finding_because(finding, "The process aborted as %s started, with %s already running.",
                    words_file(trace, second->path), words_file(trace, first->path));
    finding_concerns(finding, SUBJECT_FILE, first->path);
    finding_concerns(finding, SUBJECT_FILE, second->path);
    finding_evidence(finding, "%s uses %s", users[0], first->path);
    finding_evidence(finding, "%s uses %s", users[1], second->path);
    /* Intel's has all that LLVM's has, and MKL needs the rest. */
    bool keeps_second = text_equal(library_stem(second->path), INTELS) || !is_shared_runtime(first);
    const struct load *kept = keeps_second ? second : first;
    if (is_shared_runtime(kept))
        fix_share_by_preload(&finding->fix, kept->path);
    else
        fix_advise(&finding->fix, "Take builds that link OpenMP as a shared library.");
    fix_advise(&finding->fix,
               "KMP_DUPLICATE_LIB_OK only hides the clash, and can give wrong results.");
}

RULE(rule_openmp_conflict, process, trace->processes)
{
    const struct load *last = last_of(load, process->loads, load->kind == LOAD_DLOPEN);
    if (last && optional_is(process->exit_signal, SIGABRT))
        check_abort(trace, finding, process, last->requested_by);
    /* mkl-service exits as it is imported, if GNU's OpenMP is there and MKL is to use Intel's. */
    if (!last || last->failed || !optional_is(process->exit_code, 1) ||
        !text_starts_with(path_name(last->path), "_mklinit."))
        return;
    const struct load *gnus = first_of(
        load, process->loads, !load->failed && text_equal(library_stem(load->path), "libgomp"));
    if (!gnus)
        return;
    finding_add(finding, FINDING_OPENMP_CONFLICT, HARM_GRAVE,
                "MKL is set to use Intel's OpenMP, and refuses to start after %s loaded GNU's.",
                user_of(trace, process, gnus));
    finding_because(finding, "The process ended as it imported %s, as a NumPy built on MKL does.",
                    words_user(trace, last->path));
    finding->how = "Often a parent imported NumPy, and passed MKL_THREADING_LAYER=INTEL on.";
    fix_set_variable(&finding->fix, "MKL_THREADING_LAYER", "GNU");
}
