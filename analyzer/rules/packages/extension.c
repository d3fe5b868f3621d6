#include "rules/packages/extension.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "blame/impact.h"
#include "formats/requirement.h"
#include "rules/packages/python_words.h"
#include "trace/torch.h"

/* What torch and its extensions say, naming no package, when a compiled part is absent. */
#define ABSENT_OPERATOR_MESSAGES \
    "*custom?C++?ops* *_OpNamespace* *name?'_C'?is?not* *[Oo]perator?*::* *Could?not?import*"

pairing_list pairings_of(const struct trace *trace)
{
    pairing_list pairings = {0};
    list_each (extension, &trace->extensions) {
        const struct framework *torch = trace_framework_at(trace, extension->torch);
        if (!torch)
            continue;
        struct pairing *pairing = NEW(struct pairing);
        *pairing = (struct pairing){trace, extension, trace_package(trace, extension->package),
                                    torch, trace_package(trace, torch->package)};
        list_push(&pairings, pairing);
    }
    return pairings;
}

const char *pairing_label(const struct pairing *pairing)
{
    const struct package *package = pairing->package;
    if (!package || !package->version)
        return pairing->extension->name;
    return text_format("%s %s", package->name, package->version);
}

const char *pairing_short_path(const struct pairing *pairing, const char *path)
{
    if (!pairing->package)
        return path;
    return text_or(path_relative(path, path_parent(pairing->extension->location)), path);
}

static bool load_is_for(const struct load *load, const struct extension *extension)
{
    if (path_is_inside(load->path, extension->location) ||
        path_is_inside(load->name, extension->location))
        return true;
    list_each (symbol, &load->diagnosis->missing_symbols)
        if (strings_contain(&extension->libraries, symbol->needed_by))
            return true;
    list_each (missing, &load->diagnosis->missing_libraries)
        if (strings_contain(&extension->libraries, missing->needed_by))
            return true;
    return false;
}

load_list pairing_failed_loads(const struct pairing *pairing)
{
    load_list failed = {0};
    list_each (load, &pairing->trace->loads) {
        if (!load->diagnosis || !load_is_for(load, pairing->extension))
            continue;
        const struct framework *torch = trace_imported(pairing->trace, load->process, "torch");
        if (torch && text_equal(torch->directory, pairing->torch->directory) && !load->recovered)
            list_push(&failed, load);
    }
    return failed;
}

const char *pairing_loaded_library(const struct pairing *pairing)
{
    list_each (load, &pairing->trace->loads)
        if (!load->failed && strings_contain(&pairing->extension->libraries, load->path))
            return load->path;
    return NULL;
}

const struct run_error *pairing_error(const struct pairing *pairing)
{
    list_each (error, &ending_of(pairing->trace)->errors)
        if ((error_holds(error, pairing->extension->name) && !error_is_about_data(error)) ||
            (error->kind == ERROR_TELLING &&
             path_is_inside(error->file, pairing->extension->location)))
            return error;
    return NULL;
}

/* Any absent operator could have caused it. A name that a module lacks is a matter of Python. */
static bool misses_some_operator(const struct trace *trace)
{
    const struct run_error *root = ending_of(trace)->root;
    return root && (ending_error_matching(trace, ABSENT_OPERATOR_MESSAGES) ||
                    text_ends_with(root->file, "/torch/_ops.py") ||
                    (text_equal(root->type, "ImportError") &&
                     !text_matches(root->message, "cannot import name '[!_]*")));
}

const char *torch_requirement_against(const struct package *package, const char *torch_version)
{
    return text_or(package_requirement_against(package, "torch", torch_version),
                   package_requirement_against(package, "pytorch", torch_version));
}

struct finding *pairing_add_finding(const struct pairing *pairing, finding_list *findings,
                                    enum finding_id id, const char *title)
{
    struct finding *finding = finding_add(
        findings, id, misses_some_operator(pairing->trace) ? HARM_GRAVE : HARM_REAL, "%s", title);
    finding_concerns(finding, SUBJECT_FOLDER, pairing->extension->location);
    finding_concerns(finding, SUBJECT_PACKAGE, pairing->extension->package);
    list_each (library, &pairing->extension->libraries)
        finding_concerns(finding, SUBJECT_FILE, library);
    finding_evidence(finding, "%s is at %s", pairing_label(pairing), pairing->extension->location);
    finding_evidence(finding, "%s, %s, is at %s", framework_label(pairing->torch),
                     framework_flavor(pairing->torch), pairing->torch->directory);
    const char *requirement = torch_requirement_against(pairing->package, pairing->torch->version);
    if (requirement)
        finding_evidence(finding, "%s requires %s", pairing_label(pairing), requirement);
    return finding;
}

const char *pairing_history(const struct pairing *pairing)
{
    const struct package *package = pairing->package, *torch = pairing->torch_package;
    if (!package || !torch)
        return NULL;
    const struct package *replaced = trace_package(pairing->trace, package->installed_over);
    if (replaced)
        return text_format("%s installed it over conda's %s, which `conda list` may still show.",
                           package_installer_name(package), text_or(replaced->version, "copy"));
    replaced = trace_package(pairing->trace, torch->installed_over);
    if (replaced)
        return text_format("%s installed this torch over conda's %s, which `conda list` may still "
                           "show.",
                           package_installer_name(torch), text_or(replaced->version, "copy"));
    if (package_is_conda(package) != package_is_conda(torch))
        return text_format("%s installed %s and %s installed torch. Their builds are not made to "
                           "be mixed.",
                           package_installer_name(package), package->name,
                           package_installer_name(torch));
    const char *requirement = torch_requirement_against(package, pairing->torch->version);
    if (requirement)
        return text_format("It requires %s. One of the two was installed without regard to the "
                           "other.",
                           requirement);
    return NULL;
}
