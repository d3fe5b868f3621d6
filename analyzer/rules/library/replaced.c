/* A running process whose libraries are no longer the ones on disk. */
#include "base/path.h"
#include "base/text.h"
#include "rules/rule.h"

enum {
    NAMES_SHOWN = 3
};

/* Code built at run time is often loaded from a temporary file that is then removed. */
static bool was_installed(const struct file *file)
{
    return file->state == FILE_REPLACED || file->component || file->environment ||
           path_is_in_site_packages(file->path);
}

static const char *what_happened(const struct file *file)
{
    return file->state == FILE_DELETED ? "deleted" : "replaced";
}

/* A system update under a long-lived process is routine, and needs nothing done. */
static bool can_change_results(const struct file *file)
{
    return file->component || path_is_in_site_packages(file->path);
}

void rule_library_replaced(const struct trace *trace, finding_list *findings)
{
    /* The files of a process in another container merely look replaced. */
    if ((trace->run.kind != RUN_SNAPSHOT && !trace->run.running) || trace->gaps.count)
        return;
    file_list changed = {0};
    const struct file *leading = NULL;
    list_each (file, &trace->files) {
        if ((file->state != FILE_DELETED && file->state != FILE_REPLACED) || !was_installed(file))
            continue;
        list_push(&changed, file);
        if (!leading || (can_change_results(file) && !can_change_results(leading)))
            leading = file;
    }
    if (!leading)
        return;
    struct finding *finding = finding_add(
        findings, FINDING_LIBRARY_REPLACED, can_change_results(leading) ? HARM_LATENT : HARM_NONE,
        "%s was %s after this process loaded it%s.", path_name(leading->path),
        what_happened(leading),
        changed.count > 1 ? text_format(", and %zu more changed too", changed.count - 1) : "");
    finding_because(finding, "The process still runs the old code, and takes whatever it loads "
                             "next from the new files.");
    list_each (file, &changed) {
        if (file_index < NAMES_SHOWN)
            finding_because(finding, "  %s (%s)", file->path, what_happened(file));
        else
            finding_evidence(finding, "%s was %s", file->path, what_happened(file));
    }
    finding->fix.advice = "Restart the process. In a notebook, restart the kernel.";
}
