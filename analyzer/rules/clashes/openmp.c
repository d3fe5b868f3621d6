/* Two OpenMP runtimes. LLVM's, and Intel's that is built from it, abort when one starts second.
 */
#include <signal.h>

#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "rules/clashes/preload.h"
#include "rules/rule.h"
#include "words/owners.h"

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
    list_each (load, &process->loads)
        if (load->kind == LOAD_DLOPEN && text_equal(load->requested_by, runtime->path) &&
            (text_equal(load->name, "libarcher.so") || is_shared_runtime(runtime)))
            return true;
    return false;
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

static void report_runtimes(const struct trace *trace, finding_list *findings,
                            const struct process *process, const struct load *first,
                            const struct load *second)
{
    const char *users[] = {user_of(trace, process, first), user_of(trace, process, second)};
    struct finding *finding = finding_add(
        findings, FINDING_OPENMP_CONFLICT, HARM_GRAVE,
        "%s and %s each start their own OpenMP, and the second refuses to run beside the first.",
        users[0], users[1]);
    finding->fault.signs = "*SIGABRT*";
    finding_because(finding, "The process aborted as %s started, with %s already running.",
                    words_file(trace, second->path), words_file(trace, first->path));
    const struct load *const both[] = {first, second};
    array_each (runtime, both) {
        finding_concerns(finding, SUBJECT_FILE, (*runtime)->path);
        finding_evidence(finding, "%s uses %s", users[runtime - both], (*runtime)->path);
    }
    /* Intel's has all that LLVM's has, and MKL needs the rest. */
    bool keeps_second = text_equal(library_stem(second->path), INTELS) || !is_shared_runtime(first);
    const struct load *kept = keeps_second ? second : first;
    if (is_shared_runtime(kept))
        fix_preload(&finding->fix, kept->path);
    else
        fix_advise(&finding->fix, "Take builds that link OpenMP as a shared library.");
    fix_advise(&finding->fix,
               "KMP_DUPLICATE_LIB_OK only hides the clash, and can give wrong results.");
}

static void check_abort(const struct trace *trace, finding_list *findings,
                        const struct process *process, const struct load *last_opened)
{
    const struct load *first = NULL, *second = NULL;
    list_each (load, &process->loads) {
        if (load->failed || !has_started(process, load))
            continue;
        if (text_equal(load->path, last_opened->requested_by))
            second = load;
        else
            first = load;
    }
    if (first && second && !variables_get(&process->environment, "KMP_DUPLICATE_LIB_OK"))
        report_runtimes(trace, findings, process, first, second);
}

/* mkl-service exits as it is imported, if GNU's OpenMP is there and MKL is set to use Intel's. */
static void check_mkl_service(const struct trace *trace, finding_list *findings,
                              const struct process *process, const struct load *last_opened)
{
    if (!text_starts_with(path_name(last_opened->path), "_mklinit.") || last_opened->failed)
        return;
    list_each (load, &process->loads) {
        if (load->failed || !text_equal(library_stem(load->path), "libgomp"))
            continue;
        struct finding *finding = finding_add(
            findings, FINDING_OPENMP_CONFLICT, HARM_GRAVE,
            "MKL is set to use Intel's OpenMP, and refuses to start after %s loaded GNU's.",
            user_of(trace, process, load));
        finding_because(finding,
                        "The process ended as it imported %s, as a NumPy built on MKL does.",
                        words_user(trace, last_opened->path));
        finding->how = "Often a parent imported NumPy, and passed MKL_THREADING_LAYER=INTEL on.";
        fix_set_variable(&finding->fix, "MKL_THREADING_LAYER", "GNU");
        return;
    }
}

void rule_openmp_conflict(const struct trace *trace, finding_list *findings)
{
    list_each (process, &trace->processes) {
        const struct load *last_opened = NULL;
        list_each (load, &process->loads)
            if (load->kind == LOAD_DLOPEN)
                last_opened = load;
        if (last_opened && optional_is(process->exit_signal, SIGABRT))
            check_abort(trace, findings, process, last_opened);
        else if (last_opened && optional_is(process->exit_code, 1))
            check_mkl_service(trace, findings, process, last_opened);
    }
}
