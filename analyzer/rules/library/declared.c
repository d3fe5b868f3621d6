/* What installed packages declare about the package that holds a library. */
#include <ctype.h>

#include "rules/library/failure.h"

/* Outside CUDA only the name tells: mkl holds libmkl_core.so.2, and libpng libpng16.so.16. */
static bool would_hold(const char *package, const char *library)
{
    const char *component = library_component(library);
    if (component)
        return component_is_packaged_as(component, package) ||
               (text_equal(package, "cudatoolkit") &&
                component_kind(component) == COMPONENT_TOOLKIT);
    const char *stem = package_name_normalize(library_stem(library));
    const char *prefix = text_starts_with(package, "lib") ? package : text_format("lib%s", package);
    return text_starts_with(stem, prefix) && !isalpha((unsigned char)stem[strlen(prefix)]);
}

/* A framework pins versions where the libraries below it often name only the package. */
const struct need *need_for_library(const struct trace *trace,
                                    const struct missing_library *library)
{
    const struct package *owner = trace_owner(trace, library->needed_by);
    need_list needs = {0};
    list_each (framework, &trace->frameworks) {
        const struct package *package = trace_package(trace, framework->package);
        if (package && framework->imported && (!owner || text_equal(owner->root, package->root)))
            list_extend(&needs, needs_of(trace, package));
    }
    list_extend(&needs, needs_of(trace, owner));
    return first_of(need, needs, !need->is_constraint && would_hold(need->name, library->name));
}
