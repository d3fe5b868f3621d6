#include "rules/library/families.h"

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"
#include "rules/rule.h"
#include "words/owners.h"
#include "words/reasons.h"

static const char *const bound_families[] = {"cudnn", "cublas"};

load_list loads_of_family(const struct trace *trace, const struct process *process,
                          const char *family)
{
    load_list loads = {0};
    const struct process *parent = process->forked ? trace_process(trace, process->parent) : NULL;
    if (parent && parent->id < process->id)
        loads = loads_of_family(trace, parent, family);
    list_each (load, &process->loads) {
        const struct file *file = trace_file(trace, load->path);
        if (file && file->component && !load->recovered && !load->unloaded &&
            text_equal(component_family(file->component), family))
            list_push(&loads, load);
    }
    return loads;
}

static bool were_installed_together(const struct file *left, const struct file *right)
{
    return left->package && text_equal(left->package, right->package) && !left->claims.count &&
           !right->claims.count;
}

/* Private copies, and different majors, bind only to their own relatives. */
static bool clash(const struct trace *trace, const struct load *one, const struct load *other)
{
    const struct file *left = trace_file(trace, one->path), *right = trace_file(trace, other->path);
    return files_compare_versions(left, right) != 0 &&
           !text_equal(left->component, right->component) &&
           version_part(left->version, 0) == version_part(right->version, 0) &&
           !library_is_private_copy(left->path) && !library_is_private_copy(right->path) &&
           !were_installed_together(left, right);
}

static const struct load *find_clash(const struct trace *trace, const load_list *family,
                                     const struct load *load)
{
    list_each (other, family)
        if (clash(trace, load, other))
            return other;
    return NULL;
}

bool family_is_mixed(const struct trace *trace, const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const struct file *file = trace_file(trace, load->path);
    array_each (name, bound_families)
        if (process && file && text_equal(component_family(file->component), *name)) {
            load_list family = loads_of_family(trace, process, *name);
            return find_clash(trace, &family, load) != NULL;
        }
    return false;
}

static void fix_mixture(const struct trace *trace, struct finding *finding, const load_list *family,
                        const struct file *first, const struct file *odd)
{
    list_each (load, family)
        if (load->own_copy && load->own_copy->resolves) {
            fix_by_replay(trace, &finding->fix, load->own_copy);
            return;
        }
    const char *title = component_title(first->component);
    const struct package *owner = trace_package(trace, first->package);
    if (!text_equal(path_parent(first->path), path_parent(odd->path)))
        finding->fix.advice = text_format(
            "Leave one %s reachable: take %s off the search path, or bring both to one version.",
            title, path_parent(odd->path));
    else {
        finding->how = "Files of two releases share one folder.";
        fix_restore(&finding->fix, owner);
        finding->fix.otherwise = text_format("Replace every %s file in %s from one release.", title,
                                             path_parent(odd->path));
    }
}

static void report_mixture(const struct trace *trace, finding_list *findings,
                           const load_list *family, const struct load *load,
                           const struct load *other)
{
    const struct file *first = trace_file(trace, load->path), *odd = trace_file(trace, other->path);
    struct finding *finding =
        finding_add(findings, FINDING_LIBRARY_MIXED_VERSIONS, HARM_REAL,
                    "%s is a mixture of versions %s and %s.", component_title(first->component),
                    first->version, odd->version);
    finding_because(finding, "Its parts work only with their own release, which the loader does "
                             "not check:");
    const struct load *const shown[] = {load, other};
    array_each (part, shown)
        finding_because(finding, "  %s  %s, through %s", trace_file(trace, (*part)->path)->version,
                        (*part)->path, words_source((*part)->found_by, (*part)->tag_owner));
    list_each (part, family) {
        finding_concerns(finding, SUBJECT_FILE, part->path);
        finding_evidence(finding, "%s is %s", part->path, words_library(trace, part->path));
    }
    fix_mixture(trace, finding, family, first, odd);
}

void rule_library_mixed_versions(const struct trace *trace, finding_list *findings)
{
    list_each (process, &trace->processes)
        array_each (name, bound_families) {
            load_list family =
                process->loads.count ? loads_of_family(trace, process, *name) : (load_list){0};
            list_each (load, &family) {
                const struct load *other = find_clash(trace, &family, load);
                if (other) {
                    report_mixture(trace, findings, &family, load, other);
                    break;
                }
            }
        }
}

int files_compare_versions(const struct file *left, const struct file *right)
{
    if (!left || !right)
        return 0;
    int parts = 0;
    while (version_part(left->version, parts) >= 0 && version_part(right->version, parts) >= 0)
        parts++;
    return parts ? version_compare(version_truncate(left->version, parts),
                                   version_truncate(right->version, parts))
                 : 0;
}
