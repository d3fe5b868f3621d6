#include "rules/library/packages.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "formats/requirement.h"
#include "knowledge/components.h"

/* NULL under a marker that may not hold. Wheels mark NVIDIA's packages as being for Linux. */
static const char *unconditional(const char *requirement)
{
    const char *marker = text_after(requirement, ";");
    if (!marker)
        return requirement;
    bool is_linux =
        strcasestr(marker, "linux") && !text_matches_any(marker, "*!=* *python* *extra*");
    return is_linux ? text_trim(text_before(requirement, ";")) : NULL;
}

static bool are_neighbours(const struct package *left, const struct package *right)
{
    return text_equal(left->root, right->root);
}

static const struct package *installed_beside(const struct trace *trace,
                                              const struct package *beside, const char *name)
{
    list_each (package, &trace->packages)
        if (are_neighbours(package, beside) &&
            text_equal(package_name_normalize(package->name), name))
            return package;
    return NULL;
}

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

static struct declared_need need_of(const struct trace *trace, const struct package *package,
                                    const char *library)
{
    list_each (declared, &package->requirements) {
        const char *requirement = unconditional(declared);
        const char *name = requirement ? requirement_name(requirement) : NULL;
        if (name && would_hold(name, library))
            return (struct declared_need){package, requirement,
                                          installed_beside(trace, package, name)};
    }
    return (struct declared_need){0};
}

/* A framework pins versions where the libraries below it often name only the package. */
struct declared_need declared_need_for_library(const struct trace *trace, const char *needer,
                                               const char *name)
{
    const struct package *owner = trace_owner(trace, needer);
    list_each (framework, &trace->frameworks) {
        const struct package *package = trace_package(trace, framework->package);
        if (!package || !framework->imported || (owner && !are_neighbours(owner, package)))
            continue;
        struct declared_need need = need_of(trace, package, name);
        if (need.declarer)
            return need;
    }
    return owner ? need_of(trace, owner, name) : (struct declared_need){0};
}

static bool asks_for_later(const char *requirement, const char *version)
{
    const char *range = requirement + strcspn(requirement, " (<>=~");
    const char *lowest = strstr(range, ">") ? strstr(range, ">") : range;
    lowest += strcspn(lowest, "0123456789");
    return !requirement_allows(requirement, version) && version_compare(version, lowest) < 0;
}

static bool is_in_use(const struct trace *trace, const struct package *package)
{
    list_each (file, &trace->files)
        if (text_equal(file->package, package->record))
            return true;
    return false;
}

struct declared_need declared_need_above(const struct trace *trace, const struct package *package)
{
    const char *name = package ? package_name_normalize(package->name) : NULL;
    list_each (declarer, &trace->packages) {
        if (!package || !are_neighbours(declarer, package))
            continue;
        list_each (declared, &declarer->requirements) {
            const char *requirement = unconditional(declared);
            if (requirement && text_equal(requirement_name(requirement), name) &&
                asks_for_later(requirement, package->version) && is_in_use(trace, declarer))
                return (struct declared_need){declarer, requirement, package};
        }
    }
    return (struct declared_need){0};
}

/* One word: "nccl >=2.23,<3 h1_0" as nccl>=2.23,<3, and "foo (==1.0)" as foo==1.0. */
static const char *as_one_word(const struct declared_need *need)
{
    string_list words = text_words(need->requirement, " ()");
    if (need->declarer->installer != INSTALLER_CONDA || words.count < 2)
        return text_join(&words, "");
    bool has_operator = !isalnum((unsigned char)*words.items[1]) && *words.items[1] != '*';
    return text_format("%s%s%s", words.items[0], has_operator ? "" : "=", words.items[1]);
}

bool fix_declared_need(const struct trace *trace, struct finding *finding,
                       struct declared_need need)
{
    const char *word = as_one_word(&need);
    bool is_conda = need.declarer->installer == INSTALLER_CONDA;
    struct fix_request request = {.pypi = is_conda ? NULL : word, .conda = is_conda ? word : NULL};
    return fix_install(trace, finding, need.declarer, request);
}
