/* The runtimes of two CUDA majors in one process. That is harmless, unless a library that takes
 * whichever is there finds both and will not choose. */
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "rules/driver/context.h"
#include "rules/library/families.h"
#include "words/owners.h"
#include "words/reasons.h"

static int major_of(const struct trace *trace, const struct load *load)
{
    const struct file *file = trace_file(trace, load->path);
    return file && !load->failed && text_equal(file->component, "cudart")
               ? library_cuda_major(text_or(file->soname, file->path))
               : 0;
}

static const char *asker_of(const struct load *load)
{
    return text_or(load->python_caller, load->requested_by);
}

static void report_peaceful(const struct trace *trace, finding_list *findings,
                            const struct process *process)
{
    load_list runtimes = {0}, family = loads_of_family(trace, process, "cudart");
    string_list majors = {0};
    list_each (load, &family)
        if (major_of(trace, load)) {
            list_push(&runtimes, load);
            strings_push_unique(&majors, text_format("%d", major_of(trace, load)));
        }
    if (majors.count < 2)
        return;
    strings_sort(&majors);
    struct finding *finding = finding_add(findings, FINDING_MULTIPLE_RUNTIMES, HARM_NONE,
                                          "The runtimes of CUDA %s are loaded in one process.",
                                          text_join(&majors, " and "));
    finding_because(finding, "Each library keeps to the one that it was built for:");
    list_each (load, &runtimes)
        finding_because(finding, "  %s for %s: %s", words_library(trace, load->path),
                        load->kind == LOAD_PRELOADED ? "LD_PRELOAD"
                                                     : words_file(trace, asker_of(load)),
                        load->path);
}

/* Compiled code searched for it by name, and nothing is linked to it. */
static bool was_only_tried(const struct trace *trace, const struct process *process,
                           const struct load *runtime)
{
    if (runtime->kind != LOAD_DLOPEN || runtime->found_by == FOUND_BY_PATH)
        return false;
    list_each (load, &process->loads) {
        const struct file *file = trace_file(trace, load->path);
        if (file && !load->failed && strings_contain(&file->needed, runtime->name))
            return false;
    }
    return true;
}

static int libraries_beside(const struct process *process, const struct load *runtime)
{
    int count = 0;
    list_each (load, &process->loads)
        count += !load->failed && text_equal(path_parent(load->path), path_parent(runtime->path));
    return count;
}

/* Without its folder, the search would only come to the next copy. */
static bool has_successor(const struct trace *trace, const struct load *runtime)
{
    list_each (rival, &trace_file(trace, runtime->path)->rivals)
        if (rival->loss == LOST_SEARCHED_LATER)
            return true;
    return false;
}

static void report_refusal(const struct trace *trace, finding_list *findings,
                           const struct load *stray, const struct load *kept,
                           const struct run_error *error)
{
    const char *folder = path_parent(text_or(stray->opened, stray->path));
    struct finding *finding = finding_add(
        findings, FINDING_MULTIPLE_RUNTIMES, HARM_REAL,
        "%s finds the runtimes of both CUDA %d and CUDA %d, and accepts only one.",
        words_user(trace, asker_of(stray)), major_of(trace, kept), major_of(trace, stray));
    finding->fault.error = error;
    finding_concerns(finding, SUBJECT_FILE, stray->path);
    finding_because(finding, "Nothing else uses the %s in %s. It was found through %s.",
                    words_library(trace, stray->path), folder,
                    words_source(stray->found_by, stray->tag_owner));
    finding_evidence(finding, "The other is %s", kept->path);
    if (has_successor(trace, stray) || !fix_drop_folder(trace, &finding->fix, stray))
        fix_advise(&finding->fix,
                   "Keep every %s off the search path, or use packages for CUDA %d throughout.",
                   stray->name, major_of(trace, stray));
}

static bool check_refusal(const struct trace *trace, finding_list *findings,
                          const struct process *process)
{
    const struct load *stray = NULL, *kept = NULL;
    list_each (load, &process->loads)
        if (major_of(trace, load) && was_only_tried(trace, process, load) &&
            (!stray || libraries_beside(process, load) < libraries_beside(process, stray)))
            stray = load;
    list_each (load, &process->loads)
        if (stray && major_of(trace, load) && major_of(trace, load) != major_of(trace, stray))
            kept = load;
    if (!kept)
        return false;
    const struct run_error *error = ending_error_with(trace, stray->name);
    if (error && !error_holds(error, trace_file(trace, kept->path)->soname))
        error = NULL;
    const struct load *last = list_last(&process->loads);
    if (!error && !((last == stray || last == kept) && ending_of(trace)->mystery >= MYSTERY_VAGUE))
        return false;
    report_refusal(trace, findings, stray, kept, error);
    return true;
}

void rule_multiple_runtimes(const struct trace *trace, finding_list *findings)
{
    list_each (process, &trace->processes)
        if (process->loads.count && !check_refusal(trace, findings, process))
            report_peaceful(trace, findings, process);
}
