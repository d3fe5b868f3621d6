/* Binaries for another Python, C library or machine. */
#include "rules/packages/trouble.h"

#define MOST_RESTORED 3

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
    package_list alike = those_of(other, trace->packages,
                                  other == package || (text_equal(other->root, package->root) &&
                                                       build_other_platform(trace, other)));
    finding->how = "It was installed for another system, or the environment was copied, or its "
                   "Python changed.";
    finding_concerns(finding, SUBJECT_TOPIC, text_format("the platform of %s", package->root));
    if (alike.count > 1)
        finding_because(finding, "In all, %zu packages there are for another platform.",
                        alike.count);
    if (alike.count > MOST_RESTORED)
        finding->fix.advice = "Make the environment again, on this machine and with this Python.";
    else
        list_each (other, &alike)
            fix_restore(&finding->fix, other);
}

RULE(rule_wrong_platform, import, imports_within_reach(trace))
{
    const struct package *package = import->package;
    const char *python = import->environment->python_version;
    const char *platform = package ? build_other_platform(trace, package) : NULL;
    misnamed_module_list misnamed =
        those_of(each, trace->misnamed_modules,
                 path_is_inside(each->path, import->location) ||
                     (package && graph_path_owner(trace, each->path) == package));
    list_each (module, &misnamed) {
        const char *tag = text_before(text_after(path_name(module->path), ".cpython-"), ".so");
        platform = platform ?: module_tag_other_platform(trace, import->environment, tag);
    }
    load_list failed = those_of(load, trace->loads,
                                load->diagnosis && !load->recovered &&
                                    path_is_inside(load->path, import->location));
    list_each (load, &failed)
        platform = platform ?: platform_missed_by(load, python);
    if (!platform ||
        any_of(each, trace->extensions,
               each->binary_for_other_python && text_equal(each->location, import->location)))
        return;
    /* Many packages fall back on plain Python. */
    enum harm harm = trace->run.kind == RUN_DOCTOR ? HARM_LATENT : HARM_UNTIDY;
    const char *own = text_contains(platform, "Python")
                          ? text_format("Python %s", text_or(version_truncate(python, 2), "3"))
                          : text_format("%s Linux with glibc", text_or(trace->run.machine, ""));
    finding_add(finding, FINDING_PACKAGE_WRONG_PLATFORM, failed.count ? HARM_REAL : harm,
                "%s was built for %s, and this is %s.",
                package ? package_label(package) : import->name, platform, own);
    finding_because(finding, "It is in %s.", path_parent(import->location));
    finding_concerns(finding, SUBJECT_FOLDER, import->location);
    finding_concerns(finding, SUBJECT_PACKAGE, maybe(package, record));
    if (import->place == PLACE_ENVIRONMENT && package)
        restore_all_like(trace, finding, package);
    else
        fix_advise(&finding->fix,
                   "Build or install %s with this Python, or run the one that it was built for.",
                   import->name);
    finding_explains(finding, error_missing(trace, texts_of(each, misnamed, each->name)));
    list_each (load, &failed)
        finding_cite_request(finding, load);
}
