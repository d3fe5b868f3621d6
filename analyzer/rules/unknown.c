/* The failure arose while a package was imported, and no other rule knows why. */
#include "rules/rule.h"
#include "rules/verdict.h"

/* A child that failed in a run that succeeded was a probe. */
void rule_package_failed(const struct trace *trace, struct finding *finding)
{
    const struct ending *ending = ending_of(trace);
    const char *file = ending->is_troubled && maybe(ending->root, kind) == ERROR_TELLING
                           ? ending->root->import
                           : NULL;
    if (!ending->root && ending->mystery)
        file = maybe(first_of(load, trace->loads,
                              load->initializing && path_is_in_site_packages(load->path)),
                     path);
    const struct package *package = graph_path_owner(trace, file);
    if (!package)
        return;
    finding_add(finding, FINDING_PACKAGE_FAILED, HARM_UNKNOWN,
                "%s %s while it is imported, for a reason that is not known.",
                words_package(package), ending->root ? "fails" : "crashes");
    finding->because = package_circumstances(trace, package, file);
    fix_advise(
        &finding->fix,
        "None is known. Look for this error in the issues of %s, or try another release of it.",
        package->name);
}
