#include "rules/packages/extension.h"

/* What torch and its extensions say, naming no package, when a compiled part is absent. */
#define ABSENT_OPERATOR_MESSAGES \
    "*custom?C++?ops* *_OpNamespace* *name?'_C'?is?not* *[Oo]perator?*::* *Could?not?import*"

static bool is_failure_of(const struct trace *trace, const struct pairing *pairing,
                          const struct load *load)
{
    const struct extension *extension = pairing->extension;
    if (!load->diagnosis || load->recovered)
        return false;
    /* Of its libraries for each torch, a package would load only the one for this torch. */
    if (trace->run.kind == RUN_DOCTOR && pairing->package &&
        strings_contain(&pairing->package->versioned_binaries,
                        text_after(load->path, "-packages/")))
        return false;
    const string_list *own = &extension->libraries;
    bool is_its =
        path_is_inside(load->path, extension->location) ||
        path_is_inside(load->name, extension->location) ||
        any_of(symbol, load->diagnosis->missing_symbols, strings_contain(own, symbol->needed_by)) ||
        any_of(library, load->diagnosis->missing_libraries,
               strings_contain(own, library->needed_by));
    /* By its folder, since each environment that shares a torch has its own record of it. */
    return is_its && text_equal(maybe(trace_imported(trace, load->process, "torch"), directory),
                                extension->torch);
}

static bool speaks_of(const struct run_error *error, const struct extension *extension)
{
    return (error_holds(error, extension->name) && !error->is_about_data) ||
           (error->kind == ERROR_TELLING && path_is_inside(error->source, extension->location));
}

pairing_list pairings_of(const struct trace *trace)
{
    pairing_list pairings = {0};
    list_each (extension, &trace->extensions) {
        const struct framework *torch = trace_framework_at(trace, extension->torch);
        const struct package *package = trace_package(trace, extension->package);
        if (!torch)
            continue;
        struct pairing *pairing = NEW_WITH(
            struct pairing, extension, package, torch, trace_package(trace, torch->package),
            package ? package_label(package) : extension->name,
            .need = torch_need_against(trace, package, torch->version));
        pairing->failed = those_of(load, trace->loads, is_failure_of(trace, pairing, load));
        pairing->loaded =
            maybe(first_of(load, trace->loads,
                           !load->failed && strings_contain(&extension->libraries, load->path)),
                  path);
        pairing->error = first_of(error, ending_of(trace)->errors, speaks_of(error, extension));
        list_push(&pairings, pairing);
    }
    return pairings;
}

const char *pairing_short_path(const struct pairing *pairing, const char *path)
{
    const char *site = path_parent(pairing->extension->location);
    return text_or(pairing->package ? path_relative(path, site) : NULL, path);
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

/* Flavors are judged from the binaries, and conda's 2.5.1 calls itself 2.5.1.post303. */
const struct need *torch_need_against(const struct trace *trace, const struct package *package,
                                      const char *torch_version)
{
    const char *release = version_truncate(torch_version, 3);
    return first_of(need, needs_of(trace, package),
                    text_matches_any(need->name, "torch pytorch") &&
                        !need_allows(need, torch_version) && !need_allows(need, release) &&
                        !text_equal(pep440_public(need_pin(need)), release));
}

static const char *installer_of(const struct package *package)
{
    return text_or(package_installer_name(package), "Another tool");
}

/* How the two came to be together, or NULL. */
static const char *history_of(const struct trace *trace, const struct pairing *pairing)
{
    const struct package *package = pairing->package, *torch = pairing->torch_package;
    if (!package || !torch)
        return NULL;
    const struct package *later = package->installed_over ? package : torch;
    const struct package *replaced = trace_package(trace, later->installed_over);
    if (replaced)
        return text_format("%s installed %s over conda's %s, which `conda list` may still show.",
                           installer_of(later), later == torch ? "this torch" : "it",
                           text_or(replaced->version, "copy"));
    if (package_is_conda(package) != package_is_conda(torch))
        return text_format(
            "%s installed %s and %s installed torch. Their builds are not made to be mixed.",
            installer_of(package), package->name, installer_of(torch));
    return pairing->need ? "One of the two was installed without regard to the other." : NULL;
}

void pairing_join(struct finding *finding, const struct pairing *pairing)
{
    finding_concerns(finding, SUBJECT_FOLDER, pairing->extension->location);
    finding_concerns(finding, SUBJECT_PACKAGE, pairing->extension->package);
    list_each (library, &pairing->extension->libraries)
        finding_concerns(finding, SUBJECT_FILE, library);
    finding_evidence(finding, "%s is at %s", pairing->label, pairing->extension->location);
}

void pairing_start(struct finding *finding, const struct pairing *pairing, enum finding_id id,
                   const char *title)
{
    finding_start(finding, id, misses_some_operator(finding->trace) ? HARM_GRAVE : HARM_REAL,
                  title);
    pairing_join(finding, pairing);
    finding->how = history_of(finding->trace, pairing);
    finding_evidence(finding, "%s, %s, is at %s", framework_label(pairing->torch),
                     framework_flavor(pairing->torch), pairing->torch->directory);
}

void pairing_fix(struct finding *finding, const struct pairing *pairing, const char *built_for,
                 const char *hint)
{
    fix_extension(&finding->fix, pairing->extension, built_for);
    if (hint && finding->fix.otherwise)
        finding->fix.otherwise = text_format("%s %s", finding->fix.otherwise, hint);
}
