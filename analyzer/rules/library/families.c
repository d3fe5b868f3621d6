/* Libraries that are released together, and work only with their own release. */
#include "rules/library/failure.h"

#define BOUND_FAMILIES "cudnn cublas"

load_list loads_of_family(const struct trace *trace, const struct process *process,
                          const char *family)
{
    const struct process *parent = process->forked ? trace_parent(trace, process) : NULL;
    load_list loads = parent ? loads_of_family(trace, parent, family) : (load_list){0};
    list_each (load, &process->loads) {
        const char *component = maybe(trace_file(trace, load->path), component);
        if (component && !load->recovered && !load->unloaded &&
            text_equal(component_family(component), family))
            list_push(&loads, load);
    }
    return loads;
}

int files_compare_versions(const struct file *left, const struct file *right)
{
    for (int part = 0;
         version_part(left->version, part) >= 0 && version_part(right->version, part) >= 0; part++)
        if (version_part(left->version, part) != version_part(right->version, part))
            return version_part(left->version, part) < version_part(right->version, part) ? -1 : 1;
    return 0;
}

/* Private copies, and different majors, bind only to their own relatives. */
static bool clash(const struct file *left, const struct file *right)
{
    bool came_together = left->package && text_equal(left->package, right->package) &&
                         !left->claims.count && !right->claims.count;
    return files_compare_versions(left, right) != 0 && !came_together &&
           !text_equal(left->component, right->component) &&
           version_part(left->version, 0) == version_part(right->version, 0) &&
           !library_is_private_copy(left->path) && !library_is_private_copy(right->path);
}

static const struct load *clash_in(const struct trace *trace, load_list family,
                                   const struct load *load)
{
    return first_of(other, family,
                    clash(trace_file(trace, load->path), trace_file(trace, other->path)));
}

bool family_is_mixed(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const char *family = component_family(maybe(trace_file(trace, load->path), component));
    return process && text_matches_any(family, BOUND_FAMILIES) &&
           clash_in(trace, loads_of_family(trace, process, family), load);
}

static void check_family(const struct trace *trace, struct finding *finding, load_list family)
{
    const struct load *load = first_of(each, family, clash_in(trace, family, each));
    if (!load)
        return;
    const struct load *const shown[] = {load, clash_in(trace, family, load)};
    const struct file *first = trace_file(trace, load->path);
    const struct file *odd = trace_file(trace, shown[1]->path);
    const char *title = component_title(first->component), *folder = path_parent(odd->path);
    finding_add(finding, FINDING_LIBRARY_MIXED_VERSIONS, HARM_REAL,
                "%s is a mixture of versions %s and %s.", title, first->version, odd->version);
    finding_because(finding, "Its parts work only with their own release, which the loader does "
                             "not check:");
    array_each (part, shown)
        finding_because(finding, "  %s  %s, through %s", trace_file(trace, (*part)->path)->version,
                        (*part)->path, words_source((*part)->found_by, (*part)->tag_owner));
    list_each (part, &family) {
        finding_concerns(finding, SUBJECT_FILE, part->path);
        finding_evidence(finding, "%s is %s", part->path, words_library(trace, part->path));
    }
    const struct load *curable = first_of(each, family, maybe(each->own_copy, resolves));
    if (curable) {
        fix_by_replay(&finding->fix, curable->own_copy);
    } else if (!text_equal(path_parent(first->path), folder)) {
        fix_advise(
            &finding->fix,
            "Leave one %s reachable: take %s off the search path, or bring both to one version.",
            title, folder);
    } else {
        finding->how = "Files of two releases share one folder.";
        fix_restore(&finding->fix, trace_package(trace, first->package));
        finding->fix.otherwise =
            text_format("Replace every %s file in %s from one release.", title, folder);
    }
}

RULE(rule_library_mixed_versions, process, trace->processes)
{
    string_list families = text_words(BOUND_FAMILIES, " ");
    list_each (family, &families)
        if (process->loads.count)
            check_family(trace, finding, loads_of_family(trace, process, family));
}
