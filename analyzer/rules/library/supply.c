/* How to get libraries that are not installed. */
#include "formats/requirements/pep508.h"
#include "knowledge/providers.h"
#include "rules/library/failure.h"

struct supply {
    const struct failure *failure;
    missing_library_list libraries;        /* those that no package declares */
    const char *user;                      /* in words */
    const struct package *package;         /* the user's */
    const struct environment *environment; /* of the Python that ran, if one did */
};

static const char *title_for_absent(const struct trace *trace, const struct need *need)
{
    size_t more = count_of(other, needs_unmet(trace, need->declarer),
                           other != need && other->state == NEED_ABSENT);
    return more ? text_format("%s needs %s and %zu more, which are not installed.",
                              package_label(need->declarer), need->name, more)
                : need_sentence(need);
}

/* False when no package declares it, or when what is declared would not bring this name. */
static bool supply_declared(const struct trace *trace, struct finding *finding,
                            const struct missing_library *library)
{
    const struct need *need = need_for_library(trace, library);
    const char *dropped = library_dropped_in(library->name);
    if (!need || (dropped && (need_allows(need, dropped) ||
                              (need->state == NEED_MET &&
                               version_compare(need->installed->version, dropped) >= 0))))
        return false;
    if (need_is_unmet(need) && !finding->how) {
        finding->title = need->installed ? need_sentence(need) : title_for_absent(trace, need);
        finding_concerns(finding, SUBJECT_PACKAGE, need->installed ? NULL : need->declarer->record);
    }
    if (!need->installed || need_is_unmet(need)) {
        finding->how = finding->how ?: need_in_full(need);
        fix_require_declared(&finding->fix, need);
        return true;
    }
    if (any_of(path, library->other_versions,
               trace_owner(trace, path) == need->installed &&
                   library_is_other_major(library->name, path)))
        return false;
    finding->how = finding->how
                       ?: text_format("%s is installed, but the file is gone. Removing a package "
                                      "that shares its folder does that.",
                                      words_package(need->installed));
    fix_restore(&finding->fix, need->installed);
    return true;
}

/* " 4 to 7", when a program tries the sonames of several releases. */
static const char *releases_tried(const struct failure *failure, long *newest)
{
    long oldest = 0;
    list_each (attempt, &failure->attempts)
        list_each (library, &attempt->diagnosis->missing_libraries) {
            long offset = maybe(library_provider_of(library->name), soname_offset);
            long release = version_part(library_name_version(library->name), 0) - offset;
            if (!offset || release <= 0)
                continue;
            oldest = oldest && oldest < release ? oldest : release;
            *newest = *newest > release ? *newest : release;
        }
    return oldest < *newest ? text_format(" %ld to %ld", oldest, *newest)
           : oldest         ? text_format(" %ld", oldest)
                            : "";
}

/* FFmpeg, MPI and others of knowledge/providers.h. */
static void supply_known(struct finding *finding, const struct supply *supply)
{
    const struct library_provider *first = library_provider_of(supply->libraries.items[0]->name);
    struct fix *fix = &finding->fix;
    string_list conda = {0}, debian = {0};
    long newest = 0;
    const char *title = text_format("%s%s", first->title, releases_tried(supply->failure, &newest));
    list_each (library, &supply->libraries) {
        const struct library_provider *provider = library_provider_of(library->name);
        bool is_numbered = newest && text_equal(provider->title, first->title);
        strings_push_unique(&conda, is_numbered ? text_format("%s=%ld", provider->conda, newest)
                                                : provider->conda);
        strings_push_unique(&debian, provider->debian);
    }
    finding->title = text_format("%s needs %s, which was not found.", supply->user, title);
    fix->otherwise = text_format(
        "Install %s: load your cluster's module, or get %s from conda-forge and put its lib "
        "folder on LD_LIBRARY_PATH. With root, Debian's is %s.",
        title, text_join(&conda, " "), text_join(&debian, " "));
    const char *name = package_python_name(supply->package);
    if (text_matches_any(name, first->headless) && supply->package->version) {
        fix_swap(fix, supply->package,
                 text_format("%s-headless==%s", name, supply->package->version));
        fix_advise(fix, "The headless build does all but open windows.");
    } else if (supply->environment) {
        fix_require(fix, NULL, NULL, text_join(&conda, " "));
        /* A RUNPATH turns off the RPATH by which conda's Python finds its prefix. */
        const struct file *asker = trace_file(fix->trace, supply->libraries.items[0]->needed_by);
        if (asker && asker->runpath && asker->origin != ORIGIN_CONDA)
            fix_path_prepend(fix, "LD_LIBRARY_PATH", path_join(supply->environment->prefix, "lib"));
    }
}

/* Any of the names may tell it: libcudnn.so.9 does not, and libcublas.so.12 beside it does. */
static int cuda_major_wanted(const struct trace *trace, const missing_library_list *libraries)
{
    string_list names = {0};
    list_each (library, libraries) {
        list_push(&names, library->name);
        if (trace_file(trace, library->needed_by))
            list_extend(&names, trace_file(trace, library->needed_by)->needed);
    }
    list_push(&names, maybe(first_of(load, trace->loads, library_cuda_major(load->name)), name));
    return library_cuda_major(first_of(name, names, library_cuda_major(name)));
}

/* The CUDA 13 toolkit's wheels share a folder. Every other has one, named after it. */
static const char *wheel_folder(const char *wheel, int cuda_major)
{
    const char *name = text_before(text_after(wheel, "nvidia-"), text_format("-cu%d", cuda_major));
    return name ? text_format("nvidia/%s/lib", text_replace(name, "-", "_"))
                : text_format("nvidia/cu%d/lib", cuda_major);
}

struct cuda_order {
    string_list wheels, conda_packages, folders;
};

/* Empty when one of the libraries is in no package that is known by name. */
static struct cuda_order order_cuda(const struct supply *supply, int cuda_major)
{
    struct cuda_order order = {0};
    list_each (library, &supply->libraries) {
        const char *component = library_component(library->name);
        const char *family = library_family(library->name);
        const char *dropped = library_dropped_in(library->name);
        int last = (int)version_part(dropped, 0);
        int cuda = dropped && (!cuda_major || cuda_major > last) ? last : cuda_major;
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
        strings_push_unique(&order.folders, wheel_folder(wheel, cuda));
    }
    return order;
}

/* A copy of another major that the run's own environment, or its search path, provides. */
static const char *other_major_at_hand(const struct trace *trace, const struct supply *supply)
{
    list_each (library, &supply->libraries)
        list_each (path, &library->other_versions)
            if (library_is_other_major(library->name, maybe(trace_file(trace, path), soname)) &&
                (!supply->environment || trace_file_is_in_use(trace, path) ||
                 path_entries_for(trace, supply->failure->load->process, "LD_LIBRARY_PATH",
                                  path_parent(path))
                     .count))
                return path;
    return NULL;
}

/* A package that is named for a CUDA major has a twin for the next: cupy-cuda11x, cudf-cu12. */
static bool supply_sibling(struct finding *finding, const struct supply *supply, int wanted,
                           int here)
{
    const char *name = package_python_name(supply->package);
    const char *version = maybe(supply->package, version);
    long driver = torch_host_of(finding->trace)->driver_cuda_major;
    if (!here || here == wanted || (driver && driver < here) || text_starts_with(name, "nvidia-") ||
        !text_matches_any(name, text_format("*-cuda%dx *-cu%d", wanted, wanted)))
        return false;
    finding->title =
        text_format("%s is for CUDA %d, and you have CUDA %d.", supply->user, wanted, here);
    const char *twin = text_replace(name, text_format("%d", wanted), text_format("%d", here));
    fix_swap(&finding->fix, supply->package,
             here > wanted && version ? text_format("%s>=%s", twin, pep440_public(version)) : twin);
    return true;
}

/* NVIDIA's wheels of two majors share their folders, so the second goes into one of its own. */
static void supply_cuda(struct fix *fix, const struct supply *supply, struct cuda_order order,
                        int cuda_major, bool has_other)
{
    const struct environment *home = supply->environment;
    const char *site = list_first(&home->site_packages), *wheels = text_join(&order.wheels, " ");
    if (has_other ||
        any_of(wheel, order.wheels,
               needs_on(fix->trace, graph_package(home, pep508_parse(wheel).name)).count)) {
        site = text_format("%s/cuda-%d-for-%s", text_or(fix->trace->run.home, "."), cuda_major,
                           text_or(package_python_name(supply->package), "python"));
        fix_require_apart(fix, wheels, site);
    } else if (supply->package ? package_is_conda_record(supply->package)
                               : home->kind == ENVIRONMENT_CONDA) {
        fix_require(fix, supply->package, NULL, text_join(&order.conda_packages, " "));
        return;
    } else {
        fix_require(fix, supply->package, wheels, NULL);
    }
    string_list folders = texts_of(folder, order.folders, path_join(site, folder));
    fix_path_prepend(fix, "LD_LIBRARY_PATH", text_join(&folders, ":"));
}

static void supply_unknown(const struct trace *trace, struct finding *finding,
                           const struct supply *supply)
{
    struct fix *fix = &finding->fix;
    const char *name = supply->libraries.items[0]->name;
    const char *other = other_major_at_hand(trace, supply);
    int cuda_major = cuda_major_wanted(trace, &supply->libraries);
    if (supply_sibling(finding, supply, cuda_major, library_cuda_major(other)))
        return;
    struct cuda_order order = order_cuda(supply, cuda_major);
    const char *source =
        order.wheels.count ? text_format(" (on PyPI: %s)", text_join(&order.wheels, " ")) : "";
    if (order.wheels.count && supply->environment)
        supply_cuda(fix, supply, order, cuda_major, other != NULL);
    if (other) {
        finding->how =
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

void supply_libraries(struct finding *finding, const struct failure *failure,
                      missing_library_list libraries)
{
    const struct trace *trace = finding->trace;
    missing_library_list undeclared = {0};
    list_each (library, &libraries)
        if (!supply_declared(trace, finding, library))
            list_push(&undeclared, library);
    struct supply supply = {failure, undeclared, words_user(trace, failure->user),
                            graph_path_owner(trace, failure->user),
                            graph_environment(trace, failure->load->process)};
    if (any_of(library, undeclared, !library_provider_of(library->name)))
        supply_unknown(trace, finding, &supply);
    else if (undeclared.count)
        supply_known(finding, &supply);
}
