/* The failure arose while a package was imported, and no other rule knows why. */

#include "base/path.h"
#include "base/text.h"
#include "graph/graph.h"
#include "rules/rule.h"
#include "rules/verdict.h"
#include "words/owners.h"

/* A child that failed in a run that succeeded was a probe. */
static const char *file_being_imported(const struct trace *trace)
{
    const struct ending *ending = ending_of(trace);
    if (ending->root)
        return ending->is_troubled && ending->root->kind == ERROR_TELLING
                   ? error_import(ending->root)
                   : NULL;
    list_each (load, &trace->loads)
        if (load->initializing && ending->mystery && path_is_in_site_packages(load->path))
            return load->path;
    return NULL;
}

void rule_package_failed(const struct trace *trace, finding_list *findings)
{
    const char *file = file_being_imported(trace);
    const struct package *package = file ? graph_path_owner(trace, file) : NULL;
    if (!package)
        return;
    struct finding *finding =
        finding_add(findings, FINDING_PACKAGE_FAILED, HARM_UNKNOWN,
                    "%s %s while it is imported, for a reason that is not known.",
                    words_package(package), ending_of(trace)->root ? "fails" : "crashes");
    finding->because = package_circumstances(trace, package, file);
    finding->fix.advice =
        text_format("None is known. Look for this error in the issues of %s, or try "
                    "another release of it.",
                    package->name);
}
