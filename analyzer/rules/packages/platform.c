/* Binaries for another Python, C library or machine. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "graph/builds.h"
#include "graph/imports.h"
#include "rules/packages/trouble.h"
#include "words/packages.h"

enum {
    MOST_RESTORED = 3
};

/* What a load that failed wanted of its platform. */
static const char *platform_missed_by(const struct load *load, const char *python_version)
{
    list_each (missing, &load->diagnosis->missing_libraries) {
        const char *wanted = version_truncate(text_after(missing->name, "libpython"), 2);
        if (wanted && python_version && !version_has_prefix(python_version, wanted))
            return text_format("Python %s", wanted);
    }
    const struct missing_symbol *symbol = list_first(&load->diagnosis->missing_symbols);
    return symbol && !symbol->out_of_scope && text_matches_any(symbol->name, "Py[A-Z_]* _Py[A-Z_]*")
               ? "another Python"
               : NULL;
}

/* The next import would fail on the next package. */
static void restore_all_like(const struct trace *trace, struct finding *finding,
                             const struct package *package)
{
    package_list alike = {0};
    list_each (other, &trace->packages)
        if (other == package ||
            (text_equal(other->root, package->root) && build_other_platform(trace, other)))
            list_push(&alike, other);
    finding_concerns(finding, SUBJECT_TOPIC, text_format("the platform of %s", package->root));
    if (alike.count > 1)
        finding_because(finding, "In all, %zu packages there are for another platform.",
                        alike.count);
    if (alike.count > MOST_RESTORED)
        fix_advise(&finding->fix,
                   "Make the environment again, on this machine and with this Python.");
    else
        list_each (other, &alike)
            fix_restore(&finding->fix, other);
}

static struct finding *add_wrong_platform(const struct trace *trace, finding_list *findings,
                                          const struct import *import, const char *platform,
                                          enum harm harm)
{
    const struct package *package = import->package;
    const char *own =
        text_contains(platform, "Python")
            ? text_format("Python %s",
                          text_or(version_truncate(import->environment->python_version, 2), "3"))
            : text_format("%s Linux with glibc", text_or(trace->run.machine, ""));
    struct finding *finding = finding_add(
        findings, FINDING_PACKAGE_WRONG_PLATFORM, harm, "%s was built for %s, and this is %s.",
        package ? package_label(package) : import->name, platform, own);
    finding_because(finding, "It is in %s.", path_parent(import->location));
    finding_concerns(finding, SUBJECT_FOLDER, import->location);
    finding_concerns(finding, SUBJECT_PACKAGE, package ? package->record : NULL);
    if (import->place == PLACE_ENVIRONMENT && package) {
        finding->how = "It was installed for another system, or the environment was copied, or its "
                       "Python changed.";
        restore_all_like(trace, finding, package);
    } else {
        finding->fix.otherwise = text_format(
            "Build or install %s with this Python, or run the one that it was built for.",
            import->name);
    }
    return finding;
}

static void check_import(const struct trace *trace, finding_list *findings,
                         const struct import *import)
{
    const char *platform = import->package ? build_other_platform(trace, import->package) : NULL;
    string_list missed = {0};
    list_each (misnamed, &trace->misnamed_modules)
        if (path_is_inside(misnamed->path, import->location) ||
            (import->package && graph_path_owner(trace, misnamed->path) == import->package)) {
            const char *tag =
                text_before(text_after(path_name(misnamed->path), ".cpython-"), ".so");
            platform =
                text_or(platform, module_tag_other_platform(trace, import->environment, tag));
            list_push(&missed, misnamed->name);
        }
    load_list failed = {0};
    list_each (load, &trace->loads)
        if (load->diagnosis && !load->recovered && path_is_inside(load->path, import->location)) {
            platform =
                text_or(platform, platform_missed_by(load, import->environment->python_version));
            list_push(&failed, load);
        }
    list_each (extension, &trace->extensions)
        if (extension->binary_for_other_python && text_equal(extension->location, import->location))
            return;
    if (!platform)
        return;
    /* Many packages fall back on plain Python. */
    enum harm harm = failed.count                    ? HARM_REAL
                     : trace->run.kind == RUN_DOCTOR ? HARM_LATENT
                                                     : HARM_UNTIDY;
    struct finding *finding = add_wrong_platform(trace, findings, import, platform, harm);
    finding_explains(finding, error_missing(trace, &missed));
    list_each (load, &failed)
        finding_cite_request(finding, trace, load);
}

void rule_wrong_platform(const struct trace *trace, finding_list *findings)
{
    import_list imports = imports_within_reach(trace);
    list_each (import, &imports)
        check_import(trace, findings, import);
}
