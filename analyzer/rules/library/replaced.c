/* A running process whose libraries are no longer the ones on disk. */
#include "rules/rule.h"

/* A system update under a long-lived process is routine, and needs nothing done. */
static bool can_change_results(const struct file *file)
{
    return file->component || path_is_in_site_packages(file->path);
}

static const char *what_happened(const struct file *file)
{
    return file->state == FILE_DELETED ? "deleted" : "replaced";
}

void rule_library_replaced(const struct trace *trace, struct finding *finding)
{
    /* Code built at run time is often loaded from a temporary file that is then removed. */
    file_list changed =
        those_of(file, trace->files,
                 file->state == FILE_REPLACED || (file->state == FILE_DELETED &&
                                                  (file->environment || can_change_results(file))));
    const struct file *leading = best_of(file, changed, 1 + can_change_results(file));
    /* The files of a process in another container merely look replaced. */
    if (!leading || (trace->run.kind != RUN_SNAPSHOT && !trace->run.running) || trace->gaps.count)
        return;
    finding_add(
        finding, FINDING_LIBRARY_REPLACED, can_change_results(leading) ? HARM_LATENT : HARM_NONE,
        "%s was %s after this process loaded it%s.", path_name(leading->path),
        what_happened(leading),
        changed.count > 1 ? text_format(", and %zu more changed too", changed.count - 1) : "");
    finding_because(finding, "The process still runs the old code, and takes whatever it loads "
                             "next from the new files.");
    list_each (file, &changed)
        if (file_index < MOST_NAMED)
            finding_because(finding, "  %s (%s)", file->path, what_happened(file));
        else
            finding_evidence(finding, "%s was %s", file->path, what_happened(file));
    finding->fix.advice = "Restart the process. In a notebook, restart the kernel.";
}
