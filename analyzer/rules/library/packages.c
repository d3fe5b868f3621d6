#include "rules/library/packages.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "knowledge/components.h"
#include "words/owners.h"

/* Outside CUDA only the name tells: mkl holds libmkl_core.so.2, and libpng libpng16.so.16. */
static bool would_hold(const char *package_name, const char *library)
{
    const char *component = library_component(library);
    if (component)
        return component_is_packaged_as(component, package_name) ||
               (text_equal(package_name, "cudatoolkit") &&
                component_kind(component) == COMPONENT_TOOLKIT);
    const char *stem = package_name_normalize(library_stem(library));
    const char *bare = text_starts_with(package_name, "lib") ? package_name + 3 : package_name;
    const char *prefix = text_format("lib%s", bare);
    return text_starts_with(stem, prefix) && !isalpha((unsigned char)stem[strlen(prefix)]);
}

static const struct need *need_of(const struct trace *trace, const struct package *package,
                                  const char *library)
{
    need_list needs = needs_of(trace, package);
    list_each (need, &needs)
        if (!need->is_constraint && would_hold(need->name, library))
            return need;
    return NULL;
}

/* A framework pins versions where the libraries below it often name only the package. */
const struct need *need_for_library(const struct trace *trace, const char *needer, const char *name)
{
    const struct package *owner = trace_owner(trace, needer);
    list_each (framework, &trace->frameworks) {
        const struct package *package = trace_package(trace, framework->package);
        if (package && framework->imported && (!owner || text_equal(owner->root, package->root)) &&
            need_of(trace, package, name))
            return need_of(trace, package, name);
    }
    return need_of(trace, owner, name);
}

const struct need *need_above(const struct trace *trace, const struct package *package)
{
    need_list needs = needs_on(trace, package);
    list_each (need, &needs)
        if (need->state == NEED_TOO_OLD)
            list_each (file, &trace->files)
                if (text_equal(file->package, need->declarer->record))
                    return need;
    return NULL;
}

const char *need_in_words(const struct need *need)
{
    return text_format("%s requires %s, %s.", words_package(need->declarer), need->word,
                       need->installed
                           ? text_format("but %s is installed", words_package(need->installed))
                       : need->state == NEED_ABSENT || text_starts_with(need->name, "nvidia-")
                           ? "which is not installed"
                           : "which should have it");
}
