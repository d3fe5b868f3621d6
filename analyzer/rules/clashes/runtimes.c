/* The runtimes of two CUDA majors in one process. That is harmless, unless a library that takes
 * whichever is there finds both and will not choose. */
#include "rules/driver/context.h"
#include "rules/library/failure.h"

static int major_of(const struct trace *trace, const struct load *load)
{
    const struct file *file = load->failed ? NULL : trace_file(trace, load->path);
    return file && text_equal(file->component, "cudart")
               ? library_cuda_major(text_or(file->soname, file->path))
               : 0;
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

/* The fewer libraries came from its folder, the likelier it is the stray. */
static long loneliness_of(const struct process *process, const struct load *runtime)
{
    return 1 + (long)count_of(load, process->loads,
                              load->failed ||
                                  !text_equal(path_parent(load->path), path_parent(runtime->path)));
}

static bool check_refusal(const struct trace *trace, struct finding *finding,
                          const struct process *process)
{
    load_list runtimes = those_of(load, process->loads, major_of(trace, load));
    const struct load *stray = best_of(
        load, runtimes, was_only_tried(trace, process, load) ? loneliness_of(process, load) : 0);
    const struct load *kept =
        last_of(load, runtimes, stray && major_of(trace, load) != major_of(trace, stray));
    if (!stray || !kept)
        return false;
    const struct run_error *error = ending_error_with(trace, stray->name);
    if (error && !error_holds(error, trace_file(trace, kept->path)->soname))
        error = NULL;
    const struct load *last = last_of(load, process->loads, !load->failed);
    if (!error && !((last == stray || last == kept) && ending_of(trace)->mystery >= MYSTERY_VAGUE))
        return false;
    finding_add(finding, FINDING_MULTIPLE_RUNTIMES, HARM_REAL,
                "%s finds the runtimes of both CUDA %d and CUDA %d, and accepts only one.",
                words_user(trace, load_asker(stray)), major_of(trace, kept),
                major_of(trace, stray));
    finding->fault.error = error;
    finding_concerns(finding, SUBJECT_FILE, stray->path);
    finding_because(finding, "Nothing else uses the %s in %s. It was found through %s.",
                    words_library(trace, stray->path),
                    path_parent(text_or(stray->opened, stray->path)),
                    words_source(stray->found_by, stray->tag_owner));
    finding_evidence(finding, "The other is %s", kept->path);
    /* Without its folder, the search might only come to the next copy. */
    if (any_of(rival, trace_file(trace, stray->path)->rivals, rival->loss == LOST_SEARCHED_LATER) ||
        !fix_drop_folder(&finding->fix, stray))
        fix_advise(&finding->fix,
                   "Keep every %s off the search path, or use packages for CUDA %d throughout.",
                   stray->name, major_of(trace, stray));
    return true;
}

RULE(rule_multiple_runtimes, process, trace->processes)
{
    if (!process->loads.count || check_refusal(trace, finding, process))
        return;
    load_list runtimes =
        those_of(load, loads_of_family(trace, process, "cudart"), major_of(trace, load));
    string_list majors = texts_of(load, runtimes, text_format("%d", major_of(trace, load)));
    if (majors.count < 2)
        return;
    strings_sort(&majors);
    finding_add(finding, FINDING_MULTIPLE_RUNTIMES, HARM_NONE,
                "The runtimes of CUDA %s are loaded in one process.", text_join(&majors, " and "));
    finding_because(finding, "Each library keeps to the one that it was built for:");
    list_each (load, &runtimes)
        finding_because(finding, "  %s for %s: %s", words_library(trace, load->path),
                        load->kind == LOAD_PRELOADED ? "LD_PRELOAD"
                                                     : words_file(trace, load_asker(load)),
                        load->path);
}
