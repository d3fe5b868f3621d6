#include "rules/library/supply.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/releases.h"
#include "formats/requirements/pep440.h"
#include "formats/requirements/pep508.h"
#include "knowledge/components.h"
#include "knowledge/providers.h"
#include "rules/library/packages.h"
#include "words/owners.h"
#include "words/packages.h"

struct supply {
    const struct trace *trace;
    struct finding *finding;
    const struct failure *failure;
    const char *user;                      /* in words */
    const struct package *package;         /* the user's */
    const struct environment *environment; /* of the Python that ran, if one did */
    missing_library_list libraries;        /* those that no package declares */
};

static bool has_other_major(const struct trace *trace, const struct missing_library *library,
                            const struct package *package)
{
    list_each (path, &library->other_versions)
        if (trace_owner(trace, path) == package && library_is_other_major(library->name, path))
            return true;
    return false;
}

static void name_absent(const struct supply *supply, const struct need *need)
{
    size_t more = 0;
    need_list unmet = needs_unmet(supply->trace, need->declarer);
    list_each (other, &unmet)
        more += other != need && other->state == NEED_ABSENT;
    supply->finding->title =
        text_format("%s needs %s%s not installed.", package_label(need->declarer), need->name,
                    more ? text_format(" and %zu more, which are", more) : ", which is");
    finding_concerns(supply->finding, SUBJECT_PACKAGE, need->declarer->record);
}

/* False when no package declares it, or when what is declared would not bring this name. */
static bool supply_declared(const struct supply *supply, const struct missing_library *library)
{
    struct finding *finding = supply->finding;
    const struct need *need = need_for_library(supply->trace, library->needed_by, library->name);
    const char *dropped = library_dropped_in(library->name);
    if (!need || (dropped && (need_allows(need, dropped) ||
                              (need->state == NEED_MET &&
                               version_compare(need->installed->version, dropped) >= 0))))
        return false;
    if (need->state == NEED_ABSENT && !finding->how)
        name_absent(supply, need);
    else if (need_is_unmet(need) && !finding->how)
        finding->title = need_sentence(need);
    if (!need->installed || need_is_unmet(need)) {
        finding->how = text_or(finding->how, need_in_words(need));
        fix_require_declared(supply->trace, &finding->fix, need);
        return true;
    }
    if (has_other_major(supply->trace, library, need->installed))
        return false;
    finding->how =
        text_or(finding->how,
                text_format("%s is installed, but the file is gone. Removing a package that shares "
                            "its folder does that.",
                            words_package(need->installed)));
    fix_restore(&finding->fix, need->installed);
    return true;
}

/* "4 to 7", when a program tries the sonames of several releases. */
static const char *releases_tried(const struct supply *supply, long *newest)
{
    long oldest = 0;
    list_each (attempt, &supply->failure->attempts)
        list_each (library, &attempt->diagnosis->missing_libraries) {
            const struct library_provider *provider = library_provider_of(library->name);
            long major = version_part(library_name_version(library->name), 0);
            if (!provider || !provider->soname_offset || major <= provider->soname_offset)
                continue;
            long release = major - provider->soname_offset;
            oldest = oldest && oldest < release ? oldest : release;
            *newest = *newest > release ? *newest : release;
        }
    return !oldest             ? ""
           : oldest == *newest ? text_format(" %ld", oldest)
                               : text_format(" %ld to %ld", oldest, *newest);
}

static void order_providers(const struct supply *supply, const string_list *conda)
{
    const struct file *asker = trace_file(supply->trace, supply->libraries.items[0]->needed_by);
    struct fix *fix = &supply->finding->fix;
    fix_require(fix, NULL, (struct fix_request){.conda = text_join(conda, " ")});
    /* A RUNPATH turns off the RPATH by which conda's Python finds its prefix. */
    string_list folders = {0};
    list_push(&folders, path_join(supply->environment->prefix, "lib"));
    if (asker && asker->runpath && asker->origin != ORIGIN_CONDA)
        fix_path_prepend(fix, "LD_LIBRARY_PATH", &folders);
}

static bool supply_known(const struct supply *supply)
{
    const struct library_provider *first = library_provider_of(supply->libraries.items[0]->name);
    string_list conda = {0}, debian = {0};
    long newest = 0;
    const char *releases = releases_tried(supply, &newest);
    list_each (library, &supply->libraries) {
        const struct library_provider *provider = library_provider_of(library->name);
        if (!provider)
            return false;
        bool is_numbered = newest && text_equal(provider->title, first->title);
        strings_push_unique(&conda, is_numbered ? text_format("%s=%ld", provider->conda, newest)
                                                : provider->conda);
        strings_push_unique(&debian, provider->debian);
    }
    struct finding *finding = supply->finding;
    finding->title =
        text_format("%s needs %s%s, which was not found.", supply->user, first->title, releases);
    finding->fix.otherwise = text_format(
        "Install %s%s: load your cluster's module, or get %s from conda-forge and put its lib "
        "folder on LD_LIBRARY_PATH. With root, Debian's is %s.",
        first->title, releases, text_join(&conda, " "), text_join(&debian, " "));
    const char *name = package_python_name(supply->package);
    if (first->headless && text_matches_any(name, first->headless) && supply->package->version) {
        fix_swap(&finding->fix, supply->package,
                 text_format("%s-headless==%s", name, supply->package->version));
        fix_advise(&finding->fix, "The headless build does all but open windows.");
    } else if (supply->environment) {
        order_providers(supply, &conda);
    }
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

struct cuda_order {
    string_list wheels, conda_packages, folders;
};

/* Empty when one of the libraries is in no package that is known by name. */
static struct cuda_order order_cuda(const struct supply *supply, int cuda_major, const char *site)
{
    struct cuda_order order = {0};
    list_each (library, &supply->libraries) {
        const char *component = library_component(library->name);
        const char *family = component_family(component),
                   *dropped = library_dropped_in(library->name);
        int cuda = dropped && (!cuda_major || cuda_major > version_part(dropped, 0))
                       ? (int)version_part(dropped, 0)
                       : cuda_major;
        const char *wheel = component_wheel(component, cuda);
        const char *conda = component_conda_package(component, cuda);
        long major = version_part(library_name_version(library->name), 0);
        if (!wheel || !conda || major < 0 ||
            (component_kind(component) != COMPONENT_TOOLKIT &&
             !text_matches_any(family, "cudnn nccl")))
            return (struct cuda_order){0};
        const char *range = dropped                        ? text_format("<%s", dropped)
                            : text_equal(family, "cufile") ? ""
                                                           : text_format("==%ld.*", major);
        strings_push_unique(&order.wheels, text_format("%s%s", wheel, range));
        range = text_equal(conda, "cudatoolkit") ? text_format("=%d.*", cuda)
                                                 : text_replace(range, "==", "=");
        strings_push_unique(&order.conda_packages, text_format("%s%s", conda, range));
        strings_push_unique(&order.folders, path_join(site, wheel_folder(wheel, cuda)));
    }
    return order;
}

/* A copy of another major that the run's own environment, or its search path, provides. */
static const char *other_major_at_hand(const struct supply *supply)
{
    string_list searched = text_words(
        trace_variable(supply->trace, supply->failure->load->process, "LD_LIBRARY_PATH"), ":");
    list_each (library, &supply->libraries)
        list_each (path, &library->other_versions) {
            const struct file *file = trace_file(supply->trace, path);
            const struct environment *home =
                file ? trace_environment(supply->trace, file->environment) : NULL;
            if (file && library_is_other_major(library->name, file->soname) &&
                (!supply->environment || (home && home->used) ||
                 strings_contain(&searched, path_parent(path))))
                return path;
        }
    return NULL;
}

/* A package that is named for a CUDA major has a twin for the next: cupy-cuda11x, cudf-cu12. */
static bool supply_sibling(const struct supply *supply, int wanted, int here)
{
    const char *name = package_python_name(supply->package);
    long driver = releases_driver_cuda_major(supply->trace);
    if (!here || here == wanted || (driver && driver < here) || text_starts_with(name, "nvidia-") ||
        !text_matches_any(name, text_format("*-cuda%dx *-cu%d", wanted, wanted)))
        return false;
    supply->finding->title =
        text_format("%s is for CUDA %d, and you have CUDA %d.", supply->user, wanted, here);
    const char *twin = text_replace(name, text_format("%d", wanted), text_format("%d", here));
    fix_swap(&supply->finding->fix, supply->package,
             here > wanted && supply->package->version
                 ? text_format("%s>=%s", twin, pep440_public(supply->package->version))
                 : twin);
    return true;
}

static bool is_required(const struct supply *supply, const string_list *wheels)
{
    list_each (wheel, wheels)
        if (needs_on(supply->trace, graph_package(supply->environment, pep508_parse(wheel).name))
                .count)
            return true;
    return false;
}

/* NVIDIA's wheels of two majors share their folders, so the second goes into one of its own. */
static void supply_cuda(const struct supply *supply, int cuda_major, bool has_other)
{
    struct fix *fix = &supply->finding->fix;
    const char *site = list_first(&supply->environment->site_packages);
    struct cuda_order order = order_cuda(supply, cuda_major, site);
    const char *wheels = text_join(&order.wheels, " ");
    bool is_conda = supply->package ? package_is_conda_record(supply->package)
                                    : supply->environment->kind == ENVIRONMENT_CONDA;
    if (has_other || is_required(supply, &order.wheels)) {
        const char *folder =
            text_format("%s/cuda-%d-for-%s", text_or(supply->trace->run.home, "."), cuda_major,
                        text_or(package_python_name(supply->package), "python"));
        fix_require_apart(fix, wheels, folder);
        order = order_cuda(supply, cuda_major, folder);
    } else if (is_conda) {
        fix_require(fix, supply->package,
                    (struct fix_request){.conda = text_join(&order.conda_packages, " ")});
        return;
    } else {
        fix_require(fix, supply->package, (struct fix_request){.pypi = wheels});
    }
    fix_path_prepend(fix, "LD_LIBRARY_PATH", &order.folders);
}

static void supply_undeclared(const struct supply *supply)
{
    const struct trace *trace = supply->trace;
    struct fix *fix = &supply->finding->fix;
    const char *name = supply->libraries.items[0]->name, *other = other_major_at_hand(supply);
    int cuda_major = cuda_major_wanted(trace, &supply->libraries);
    if (supply_known(supply) || supply_sibling(supply, cuda_major, library_cuda_major(other)))
        return;
    string_list wheels = order_cuda(supply, cuda_major, NULL).wheels;
    const char *source = wheels.count ? text_format(" (on PyPI: %s)", text_join(&wheels, " ")) : "";
    if (wheels.count && supply->environment)
        supply_cuda(supply, cuda_major, other != NULL);
    if (other) {
        supply->finding->how =
            text_format("%s was built for another major version than the %s that is installed.",
                        supply->user, words_library(trace, other));
        fix->otherwise = text_format("Install %s as well%s.", name, source);
        fix_advise(fix,
                   "A build of it for %s would also do. A link from one major version to another "
                   "is no fix.",
                   words_file(trace, other));
    } else if (text_contains(name, "/")) {
        fix->otherwise = "Correct the path, or put the file there.";
    } else {
        fix->otherwise = text_format("Install the package that has %s%s. If it is installed, put "
                                     "its folder on LD_LIBRARY_PATH.",
                                     name, source);
    }
}

void supply_libraries(const struct trace *trace, struct finding *finding,
                      const struct failure *failure, const missing_library_list *libraries)
{
    const char *user = failure_user(trace, failure);
    struct supply supply = {trace,
                            finding,
                            failure,
                            words_user(trace, user),
                            graph_path_owner(trace, user),
                            .environment = graph_environment(trace, failure->load->process)};
    list_each (library, libraries)
        if (!supply_declared(&supply, library))
            list_push(&supply.libraries, library);
    if (supply.libraries.count)
        supply_undeclared(&supply);
}
