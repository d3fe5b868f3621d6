/* LLVM's OpenMP runtime and Intel's, which is built from it, abort when one starts after another.
 */
#include <signal.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "rules/rule.h"
#include "words/owners.h"

#define INTELS "libiomp5"

/* GNU's takes no part. conda's libgomp may be a link to LLVM's, so the real path decides. */
static bool is_jealous_runtime(const struct load *load)
{
    return !load->failed && text_matches_any(library_stem(load->path), "libomp libomp5 " INTELS);
}

/* A runtime starts at its first use. It looks for optional libraries, and then for a rival. */
static bool has_started(const struct process *process, const struct load *runtime)
{
    list_each (load, &process->loads)
        if (load->kind == LOAD_DLOPEN && text_equal(load->requested_by, runtime->path))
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
            user = load == runtime ? text_or(load->python_caller, load->requested_by) : load->path;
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
    const char *kept = text_equal(library_stem(second->path), INTELS) ? second->path : first->path;
    string_list entries = {0};
    list_push(&entries, kept);
    if (!strpbrk(kept, " :"))
        fix_path_prepend(&finding->fix, "LD_PRELOAD", &entries);
    fix_advise(&finding->fix,
               "With %s preloaded, both use that one. KMP_DUPLICATE_LIB_OK only "
               "hides the clash, and can give wrong results.",
               path_name(kept));
}

void rule_openmp_conflict(const struct trace *trace, finding_list *findings)
{
    list_each (process, &trace->processes) {
        if (!optional_is(process->exit_signal, SIGABRT) ||
            variables_get(&process->environment, "KMP_DUPLICATE_LIB_OK"))
            continue;
        const struct load *first = NULL, *second = NULL;
        const char *last_to_ask = NULL;
        list_each (load, &process->loads)
            if (load->kind == LOAD_DLOPEN)
                last_to_ask = load->requested_by;
        list_each (load, &process->loads) {
            if (!is_jealous_runtime(load) || !has_started(process, load))
                continue;
            if (text_equal(load->path, last_to_ask))
                second = load;
            else
                first = load;
        }
        if (first && second)
            report_runtimes(trace, findings, process, first, second);
    }
}
