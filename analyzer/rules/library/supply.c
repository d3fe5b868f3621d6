#include "rules/library/supply.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "formats/requirement.h"
#include "knowledge/components.h"
#include "rules/library/packages.h"
#include "rules/library/words.h"

#define NO_LINKS "A link from one major version to another is no fix."

static bool has_other_major(const struct trace *trace, const struct missing_library *library,
                            const struct package *package)
{
    list_each (path, &library->other_versions)
        if (trace_owner(trace, path) == package && library_is_other_major(library->name, path))
            return true;
    return false;
}

/* False when no package declares it, or when what is declared would not bring this name. */
static bool supply_declared(const struct trace *trace, struct finding *finding,
                            const struct missing_library *library)
{
    struct declared_need need = declared_need_for_library(trace, library->needed_by, library->name);
    if (!need.declarer)
        return false;
    const char *declarer = words_package(need.declarer), *how;
    if (!need.installed) {
        bool is_listed = library_component(library->name);
        how = text_format("%s requires %s, which %s.", declarer, need.requirement,
                          is_listed ? "is not installed" : "should have it");
        fix_declared_need(trace, finding, need);
    } else if (!requirement_allows(need.requirement, need.installed->version)) {
        how = text_format("%s requires %s, but %s is installed.", declarer, need.requirement,
                          need.installed->version);
        fix_declared_need(trace, finding, need);
    } else if (!has_other_major(trace, library, need.installed)) {
        how = text_format("%s is installed, but the file is gone. Removing a package that shares "
                          "its folder does that.",
                          words_package(need.installed));
        fix_reinstall(trace, finding, need.installed);
    } else {
        return false;
    }
    finding->how = text_or(finding->how, how);
    return true;
}

/* Any of the names may tell it: libcudnn.so.9 does not, and libcublas.so.12 beside it does. */
static int cuda_major_wanted(const struct trace *trace, const missing_library_list *libraries)
{
    list_each (library, libraries) {
        const struct file *needer = trace_file(trace, library->needed_by);
        if (library_cuda_major(library->name))
            return library_cuda_major(library->name);
        if (needer)
            list_each (name, &needer->needed)
                if (library_cuda_major(name))
                    return library_cuda_major(name);
    }
    list_each (load, &trace->loads)
        if (library_cuda_major(load->name))
            return library_cuda_major(load->name);
    return 0;
}

/* The CUDA 13 toolkit's wheels share a folder. Every other has one, named after it. */
static const char *wheel_folder(const char *wheel, int cuda_major)
{
    const char *name = text_after(wheel, "nvidia-");
    const char *suffix = text_format("-cu%d", cuda_major);
    if (!text_ends_with(name, suffix))
        return text_format("nvidia/cu%d/lib", cuda_major);
    name = text_slice(name, strlen(name) - strlen(suffix));
    return text_format("nvidia/%s/lib", text_replace(name, "-", "_"));
}

static const char *site_of_run(const struct trace *trace)
{
    list_each (environment, &trace->environments)
        if (environment->used)
            return list_first(&environment->site_packages);
    return NULL;
}

struct order {
    string_list wheels, conda_packages, folders;
};

/* False when one of the libraries is in no package that is known by name. */
static bool fill_order(struct order *order, const missing_library_list *libraries, int cuda_major,
                       const char *site)
{
    list_each (library, libraries) {
        const char *component = library_component(library->name);
        const char *wheel = component_wheel(component, cuda_major);
        const char *conda = component_conda_package(component, cuda_major);
        long major = version_part(library_name_version(library->name), 0);
        bool is_known = component_kind(component) == COMPONENT_TOOLKIT ||
                        text_matches_any(component_family(component), "cudnn nccl");
        if (!is_known || !wheel || !conda || major < 0)
            return false;
        bool is_numbered_alike =
            !text_matches_any(component_family(component), "nvToolsExt cufile");
        long conda_major = text_equal(conda, "cudatoolkit") ? cuda_major : major;
        strings_push_unique(&order->wheels,
                            is_numbered_alike ? text_format("%s==%ld.*", wheel, major) : wheel);
        strings_push_unique(&order->conda_packages,
                            is_numbered_alike ? text_format("%s=%ld.*", conda, conda_major)
                                              : conda);
        strings_push_unique(&order->folders, path_join(site, wheel_folder(wheel, cuda_major)));
    }
    return true;
}

/* Adds the CUDA libraries to the run's Python environment. */
static void supply_cuda(const struct trace *trace, struct finding *finding,
                        const struct order *order, const struct package *beside)
{
    bool is_conda = beside && beside->installer == INSTALLER_CONDA;
    struct fix_request request = {.pypi = text_join(&order->wheels, " ")};
    if (is_conda)
        request.conda = text_join(&order->conda_packages, " ");
    if (fix_install(trace, finding, beside, request) && !is_conda)
        fix_prepend_to_path(finding, "LD_LIBRARY_PATH", &order->folders);
}

/* A copy of another major that the run's own environment, or its search path, provides. */
static const char *other_major_at_hand(const struct trace *trace,
                                       const missing_library_list *libraries, bool has_python)
{
    list_each (library, libraries)
        list_each (path, &library->other_versions) {
            const struct file *file = trace_file(trace, path);
            const struct environment *home =
                file ? trace_environment(trace, file->environment) : NULL;
            if (file && library_is_other_major(library->name, file->soname) &&
                (!has_python || (home && home->used)))
                return path;
        }
    return NULL;
}

static void supply_undeclared(const struct trace *trace, struct finding *finding,
                              const missing_library_list *libraries)
{
    const struct missing_library *first = list_first(libraries);
    const char *site = site_of_run(trace), *user = words_owner(trace, first->needed_by);
    const char *other = other_major_at_hand(trace, libraries, site != NULL);
    int cuda_major = cuda_major_wanted(trace, libraries);
    struct order order = {0};
    bool can_order = fill_order(&order, libraries, cuda_major, site);
    const char *source =
        can_order ? text_format(" (on PyPI: %s)", text_join(&order.wheels, " ")) : "";
    if (other) {
        finding->how = text_format("%s was built for another major version than the %s that is "
                                   "installed.",
                                   user, words_library(trace, other));
        finding->advice =
            text_format("Use a build of it for %s, or install %s as well%s. " NO_LINKS,
                        words_file(trace, other), first->name, source);
    } else if (can_order && site) {
        supply_cuda(trace, finding, &order, trace_owner(trace, first->needed_by));
    } else if (text_contains(first->name, "/")) {
        finding->advice = "Correct the path, or put the file there.";
    } else {
        finding->advice = text_format("Install the package that has %s%s. If it is installed, put "
                                      "its folder on LD_LIBRARY_PATH.",
                                      first->name, source);
    }
}

void supply_libraries(const struct trace *trace, struct finding *finding,
                      const missing_library_list *libraries)
{
    missing_library_list undeclared = {0};
    list_each (library, libraries)
        if (!supply_declared(trace, finding, library))
            list_push(&undeclared, library);
    if (undeclared.count)
        supply_undeclared(trace, finding, &undeclared);
}
