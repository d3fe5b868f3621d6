#include "fix/torch.h"

#include "base/text.h"
#include "base/version.h"
#include "fix/ranges.h"
#include "fix/releases.h"
#include "fix/step.h"
#include "formats/requirements/pep440.h"

/* From the release notes of torch. */
#define FIRST_TORCH_FOR_NUMPY_2 "2.3"

/* With no driver to go by: most machines can run it, and it knows the newest GPUs too. */
#define ASSUMED_CUDA "12.9"

const char *torch_flavor_name(const char *cuda)
{
    return cuda ? text_format("cu%s", text_replace(text_or(version_truncate(cuda, 2), ""), ".", ""))
                : "cpu";
}

static package_list neighbours_named(const struct trace *trace, const struct package *torch,
                                     const char *patterns)
{
    package_list found = {0};
    list_each (package, &trace->packages)
        if (text_matches_any(package->name, patterns) &&
            (text_equal(package->root, torch->root) ||
             (torch->environment && text_equal(package->environment, torch->environment))))
            list_push(&found, package);
    return found;
}

/* The wheels of two CUDA majors share folders, and would overwrite each other. */
static void remove_cuda_wheels(const struct trace *trace, struct fix *fix,
                               const struct package *torch, long major)
{
    package_list wheels = {0};
    need_list needs = needs_of(trace, torch);
    list_each (need, &needs)
        if (need->installed && text_matches(need->name, text_format("nvidia-*-cu%ld", major)))
            list_push(&wheels, (struct package *)need->installed);
    if (wheels.count)
        step_remove(fix, wheels);
}

static struct fix_step *order_wheels(const struct trace *trace, struct fix *fix,
                                     const struct package *torch, struct torch_build build,
                                     unsigned flags)
{
    struct fix_request request = {.pypi = text_format("torch==%s", build.version)};
    struct fix_step *step =
        step_install(fix, torch, request, flags | (build.on_pypi ? 0 : ORDER_OFF_PYPI));
    step->order.flavor = torch_flavor_name(build.cuda);
    package_list companions = neighbours_named(trace, torch, "torchvision torchaudio");
    list_each (companion, &companions) {
        const char *version = torch_companion(companion->name, build.version);
        strings_push_unique(&step->pypi, version ? text_format("%s==%s", companion->name, version)
                                                 : companion->name);
    }
    return step;
}

static struct fix_step *replace_wheels(const struct trace *trace, struct fix *fix,
                                       const struct framework *torch, struct torch_build build)
{
    const struct package *package = trace_package(trace, torch->package);
    long old_major = version_part(torch->built_for_cuda, 0);
    if (old_major > 0 && old_major != version_part(build.cuda, 0))
        remove_cuda_wheels(trace, fix, package, old_major);
    /* Any flavor satisfies a version, and forcing the dependencies too would upgrade them all. */
    const struct environment *environment = trace_environment(trace, torch->environment);
    if (version_compare(build.version, torch->version) == 0 &&
        !(environment && environment->project))
        order_wheels(trace, fix, package, build, ORDER_AGAIN | ORDER_ALONE);
    return order_wheels(trace, fix, package, build, 0);
}

/* The solver knows which builds there are, and needs only a limit that suits the machine. */
static struct fix_step *replace_conda_packages(const struct trace *trace, struct fix *fix,
                                               const struct package *torch,
                                               struct torch_build build)
{
    package_list cpu_pins = neighbours_named(trace, torch, build.cuda ? CONDA_CPU_PINS : "");
    if (cpu_pins.count)
        step_remove(fix, cpu_pins)->removes_no_files = true;
    const char *series = version_truncate(build.version, 2);
    bool is_pytorchs = text_equal(torch->channel, "pytorch") &&
                       version_compare(series, LAST_TORCH_ON_PYTORCH_CHANNEL) <= 0;
    struct fix_step *step = step_install(fix, torch, (struct fix_request){0}, 0);
    step->order.channel = is_pytorchs ? "pytorch" : "conda-forge";
    step->order.cuda = build.cuda ? ASSUMED_CUDA : NULL;
    if (build.cuda && is_pytorchs)
        list_push(&step->conda, text_format("pytorch-cuda=%s", build.cuda));
    else if (build.cuda && (trace->gpus.count || releases_driver_cuda_major(trace)))
        list_push(&step->conda, text_format("cuda-version<%ld", version_part(build.cuda, 0) + 1));
    const char *builds = !build.cuda ? "*cpu*" : is_pytorchs ? "*_cu*" : "cuda*";
    list_push(&step->conda, text_format("%s=%s.*=%s", torch->name, series, builds));
    package_list companions = neighbours_named(trace, torch, "torchvision torchaudio");
    list_each (companion, &companions)
        if (companion->installer == INSTALLER_CONDA)
            list_push(&step->conda, text_format("%s=*=%s", companion->name, builds));
    return step;
}

/* A wheel is built for PyPI's torch. NULL when other conda packages count on conda's. */
static struct fix_step *leave_conda(const struct trace *trace, struct fix *fix,
                                    const struct package *torch, struct torch_build build,
                                    const struct package *wheel)
{
    package_list family = neighbours_named(
                     trace, torch, "pytorch libtorch torchvision torchaudio " CONDA_CPU_PINS),
                 condas = {0};
    list_each (package, &family)
        if (package_is_conda_record(package))
            list_push(&condas, package);
    need_list needs = needs_on(trace, torch);
    list_each (need, &needs)
        if (package_is_conda_record(need->declarer) && !need->is_constraint &&
            !torch_is_companion(need->declarer->name) &&
            !text_matches_any(need->declarer->name, CONDA_CPU_PINS))
            return NULL;
    if (!condas.count)
        return NULL;
    step_remove(fix, condas);
    struct fix_step *step = order_wheels(trace, fix, torch, build, 0);
    step->place = wheel;
    return step;
}

/* NULL for a torch that no installer can replace. */
static struct fix_step *replace(const struct trace *trace, struct fix *fix,
                                const struct framework *torch, struct torch_build build,
                                const struct package *sake)
{
    const struct package *package = trace_package(trace, torch->package);
    fix->otherwise = text_format("Install torch %s for %s%s.", build.version,
                                 build.cuda ? "CUDA " : "the CPU", text_or(build.cuda, ""));
    if (!package || package->editable)
        return NULL;
    struct fix_step *step = NULL;
    if (package->installer != INSTALLER_CONDA)
        step = replace_wheels(trace, fix, torch, build);
    else if (sake && sake->installer != INSTALLER_CONDA)
        step = leave_conda(trace, fix, package, build, sake);
    if (!step)
        return replace_conda_packages(trace, fix, package, build);
    const struct package *numpy = graph_package(package->seen_from, "numpy");
    if (numpy && numpy->installer != INSTALLER_CONDA && version_part(numpy->version, 0) > 1 &&
        version_compare(build.version, FIRST_TORCH_FOR_NUMPY_2) < 0)
        list_push(&step->pypi, "numpy<2");
    return step;
}

bool fix_replace_torch(const struct trace *trace, struct fix *fix, const struct framework *torch)
{
    struct torch_build same = releases_suitable_build_of(trace, torch->version);
    struct torch_build build =
        package_is_conda_record(trace_package(trace, torch->package)) && same.version
            ? same
            : releases_suitable_torch(trace, torch->version);
    bool keeps_version = version_compare(build.version, torch->version) == 0;
    if (!build.version ||
        (keeps_version && text_equal(version_truncate(torch->built_for_cuda, 2), build.cuda))) {
        fix->otherwise = "No other release of torch is known to suit this driver and GPU.";
        return false;
    }
    struct fix_step *step = replace(trace, fix, torch, build, NULL);
    if (step && !keeps_version)
        step->note = text_format(
            "This moves to torch %s for CUDA %s, so other compiled extensions must follow.%s",
            build.version, build.cuda,
            same.version ? text_format(" To keep %s, use its %s build from PyTorch's index.",
                                       same.version, torch_flavor_name(same.cuda))
                         : "");
    return true;
}

/* The last patch release that the range has, of the series nearest to `version`. */
static const char *nearest_release(const char *range, const char *version)
{
    const char *nearest = NULL;
    bool upwards = range_is_above(range, version);
    for (const struct torch_release *release = torch_releases; release->version; release++)
        for (long patch = version_part(release->version, 2); patch >= 0; patch--) {
            const char *candidate =
                text_format("%s.%ld", version_truncate(release->version, 2), patch);
            if (pep440_allows(range, candidate) != FIT_YES)
                continue;
            nearest = upwards && nearest ? nearest : candidate;
            break;
        }
    return nearest;
}

void fix_move_torch(const struct trace *trace, struct fix *fix, const struct framework *torch,
                    const char *range, const struct package *sake)
{
    const char *version = nearest_release(range, torch->version);
    if (!version || torch->built_for_rocm)
        return;
    struct torch_build build = releases_suitable_build_of(trace, version);
    const char *pypi_cuda = releases_pypi_cuda(trace, version);
    const char *cuda = version_truncate(torch->built_for_cuda, 2);
    const struct package *package = trace_package(trace, torch->package);
    if (torch->cpu_only)
        build = (struct torch_build){version, NULL, !pypi_cuda};
    else if (build.version && wheel_flavor(package) && cuda &&
             text_contains(torch_release_of(version)->cuda_builds, cuda))
        build = (struct torch_build){version, cuda, text_equal(cuda, pypi_cuda)};
    struct fix_step *step = build.version ? replace(trace, fix, torch, build, sake) : NULL;
    if (!step)
        return;
    step->words = fix->otherwise;
    step->note = text_format("It takes torch to %s (%s), for %s.", version,
                             torch_flavor_name(build.cuda), sake->name);
    /* So that the resolver sees to its other pins too. */
    if (step->pypi.count && build.on_pypi && package_is_published(sake) &&
        !torch_is_companion(sake->name) && needs_unmet(trace, sake).count > 1)
        list_push(&step->pypi, wheel_pin(sake));
}

void fix_matching_libtorch(struct fix *fix, const struct package *torch)
{
    if (package_is_conda_record(torch) && torch->version)
        fix_require(fix, torch,
                    (struct fix_request){
                        .conda = text_format("%s libtorch=%s", conda_pin(torch), torch->version)});
    else
        fix_restore(fix, torch);
}
