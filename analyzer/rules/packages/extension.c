#include "rules/packages/extension.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "formats/requirements/pep440.h"
#include "trace/torch.h"
#include "words/packages.h"

/* What torch and its extensions say, naming no package, when a compiled part is absent. */
#define ABSENT_OPERATOR_MESSAGES \
    "*custom?C++?ops* *_OpNamespace* *name?'_C'?is?not* *[Oo]perator?*::* *Could?not?import*"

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

static void find_outcome(struct pairing *pairing)
{
    const struct extension *extension = pairing->extension;
    list_each (load, &pairing->trace->loads) {
        if (!load->failed && strings_contain(&extension->libraries, load->path))
            pairing->loaded = text_or(pairing->loaded, load->path);
        /* Of its libraries for each torch, a package would load only the one for this torch. */
        bool is_spare = pairing->trace->run.kind == RUN_DOCTOR && pairing->package &&
                        strings_contain(&pairing->package->versioned_binaries,
                                        text_after(load->path, "-packages/"));
        if (!load->diagnosis || load->recovered || is_spare || !load_is_for(load, extension))
            continue;
        const struct framework *torch = trace_imported(pairing->trace, load->process, "torch");
        if (torch && text_equal(torch->directory, extension->torch))
            list_push(&pairing->failed, load);
    }
    list_each (error, &ending_of(pairing->trace)->errors)
        if (!pairing->error &&
            ((error_holds(error, extension->name) && !error_is_about_data(error)) ||
             (error->kind == ERROR_TELLING &&
              path_is_inside(error_source(pairing->trace, error), extension->location))))
            pairing->error = error;
}

pairing_list pairings_of(const struct trace *trace)
{
    pairing_list pairings = {0};
    list_each (extension, &trace->extensions) {
        const struct framework *torch = trace_framework_at(trace, extension->torch);
        if (!torch)
            continue;
        const struct package *package = trace_package(trace, extension->package);
        struct pairing *pairing = NEW(struct pairing);
        *pairing = (struct pairing){trace,
                                    extension,
                                    package,
                                    torch,
                                    trace_package(trace, torch->package),
                                    .label = package ? package_label(package) : extension->name};
        find_outcome(pairing);
        list_push(&pairings, pairing);
    }
    return pairings;
}

const char *pairing_short_path(const struct pairing *pairing, const char *path)
{
    return pairing->package
               ? text_or(path_relative(path, path_parent(pairing->extension->location)), path)
               : path;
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
    need_list needs = needs_of(trace, package);
    list_each (need, &needs)
        if (text_matches_any(need->name, "torch pytorch") && !need_allows(need, torch_version) &&
            !need_allows(need, release) && !text_equal(pep440_public(need_pin(need)), release))
            return need;
    return NULL;
}

/* How the two came to be together, or NULL. */
static const char *history_of(const struct pairing *pairing)
{
    const struct package *package = pairing->package, *torch = pairing->torch_package;
    if (!package || !torch)
        return NULL;
    const struct package *later = package->installed_over ? package : torch;
    const struct package *replaced = trace_package(pairing->trace, later->installed_over);
    if (replaced)
        return text_format("%s installed %s over conda's %s, which `conda list` may still show.",
                           text_or(package_installer_name(later), "Another tool"),
                           later == torch ? "this torch" : "it",
                           text_or(replaced->version, "copy"));
    if (package_is_conda(package) != package_is_conda(torch))
        return text_format("%s installed %s and %s installed torch. Their builds are not made to "
                           "be mixed.",
                           text_or(package_installer_name(package), "Another tool"), package->name,
                           text_or(package_installer_name(torch), "Another tool"));
    return torch_need_against(pairing->trace, package, pairing->torch->version)
               ? "One of the two was installed without regard to the other."
               : NULL;
}

void pairing_join(const struct pairing *pairing, struct finding *finding)
{
    finding_concerns(finding, SUBJECT_FOLDER, pairing->extension->location);
    finding_concerns(finding, SUBJECT_PACKAGE, pairing->extension->package);
    list_each (library, &pairing->extension->libraries)
        finding_concerns(finding, SUBJECT_FILE, library);
    finding_evidence(finding, "%s is at %s", pairing->label, pairing->extension->location);
}

struct finding *pairing_add_finding(const struct pairing *pairing, finding_list *findings,
                                    enum finding_id id, const char *title_format, ...)
{
    va_list arguments;
    va_start(arguments, title_format);
    struct finding *finding =
        finding_add(findings, id, misses_some_operator(pairing->trace) ? HARM_GRAVE : HARM_REAL,
                    "%s", text_vformat(title_format, arguments));
    va_end(arguments);
    pairing_join(pairing, finding);
    finding->how = history_of(pairing);
    finding_evidence(finding, "%s, %s, is at %s", framework_label(pairing->torch),
                     framework_flavor(pairing->torch), pairing->torch->directory);
    return finding;
}

void pairing_fix(const struct pairing *pairing, struct finding *finding, const char *built_for,
                 const char *hint)
{
    fix_extension(pairing->trace, &finding->fix, pairing->extension, built_for);
    if (hint)
        finding->fix.otherwise = text_format("%s %s", finding->fix.otherwise, hint);
}
