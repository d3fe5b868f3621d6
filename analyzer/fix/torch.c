/* Fixes that change torch. */
#include "fix/step.h"
#include "knowledge/drivers.h"

/* From the release notes of torch. */
#define FIRST_TORCH_FOR_NUMPY_2 "2.3"
/* With no driver to go by: most machines can run it, and it knows the newest GPUs too. */
#define ASSUMED_CUDA "12.9"

const char *torch_flavor_name(const char *cuda)
{
    return cuda ? text_format("cu%s", text_replace(text_or(version_truncate(cuda, 2), ""), ".", ""))
                : "cpu";
}

const struct torch_host *torch_host_of(const struct trace *trace)
{
    const char *cuda = maybe(trace_real_driver(trace), cuda_version);
    string_list pythons = texts_of(python, trace->pythons, python->version);
    list_extend(&pythons,
                texts_of(home, trace->environments, home->used ? home->python_version : NULL));
    long major = cuda              ? version_part(cuda, 0)
                 : trace->gpu_host ? driver_cuda_major(trace->gpu_host->kernel_version)
                                   : 0;
    return NEW_WITH(struct torch_host, major, texts_of(gpu, trace->gpus, gpu->arch), pythons,
                    trace->run.glibc, trace->run.machine);
}

static package_list neighbours_named(const struct fix *fix, const struct package *torch,
                                     const char *patterns)
{
    return those_of(
        package, fix->trace->packages,
        text_matches_any(package->name, patterns) &&
            (text_equal(package->root, torch->root) ||
             (torch->environment && text_equal(package->environment, torch->environment))));
}

static struct fix_step *order_wheels(struct fix *fix, const struct package *torch,
                                     struct torch_build build, unsigned flags)
{
    struct fix_step *step = fix_require(fix, torch, text_format("torch==%s", build.version), NULL);
    step->order.flags = flags | (build.on_pypi ? 0 : ORDER_OFF_PYPI);
    step->order.flavor = torch_flavor_name(build.cuda);
    package_list companions = neighbours_named(fix, torch, TORCH_COMPANIONS);
    list_each (companion, &companions) {
        const char *version = torch_companion(companion->name, build.version);
        strings_push_unique(&step->pypi, version ? text_format("%s==%s", companion->name, version)
                                                 : companion->name);
    }
    return step;
}

static struct fix_step *replace_wheels(struct fix *fix, const struct framework *torch,
                                       const struct package *package, struct torch_build build)
{
    /* The wheels of two CUDA majors share folders, and would overwrite each other. */
    long old_major = version_part(torch->built_for_cuda, 0);
    need_list needs = needs_of(fix->trace, package);
    package_list wheels = {0};
    list_each (need, &needs)
        if (need->installed && text_matches(need->name, text_format("nvidia-*-cu%ld", old_major)))
            list_push(&wheels, (struct package *)need->installed);
    if (old_major != version_part(build.cuda, 0))
        step_remove(fix, wheels);
    /* Any flavor satisfies a version, and forcing the dependencies too would upgrade them all. */
    if (version_compare(build.version, torch->version) == 0 &&
        !maybe(trace_environment(fix->trace, torch->environment), project))
        order_wheels(fix, package, build, ORDER_AGAIN | ORDER_ALONE);
    return order_wheels(fix, package, build, 0);
}

/* The solver knows which builds there are, and needs only a limit that suits the machine. */
static struct fix_step *replace_conda_packages(struct fix *fix, const struct package *torch,
                                               struct torch_build build,
                                               const struct trace *machine)
{
    struct fix_step *unpin =
        step_remove(fix, neighbours_named(fix, torch, build.cuda ? CONDA_CPU_PINS : ""));
    if (unpin)
        unpin->removes_no_files = true;
    const char *series = version_truncate(build.version, 2);
    bool is_pytorchs = text_equal(torch->channel, "pytorch") &&
                       version_compare(series, LAST_TORCH_ON_PYTORCH_CHANNEL) <= 0;
    struct fix_step *step = fix_require(fix, torch, NULL, NULL);
    step->order.channel = is_pytorchs ? "pytorch" : "conda-forge";
    step->order.cuda = build.cuda ? ASSUMED_CUDA : NULL;
    if (build.cuda && is_pytorchs)
        list_push(&step->conda, text_format("pytorch-cuda=%s", build.cuda));
    else if (build.cuda && (machine->gpus.count || torch_host_of(machine)->driver_cuda_major))
        list_push(&step->conda, text_format("cuda-version<%ld", version_part(build.cuda, 0) + 1));
    const char *builds = !build.cuda ? "*cpu*" : is_pytorchs ? "*_cu*" : "cuda*";
    list_push(&step->conda, text_format("%s=%s.*=%s", torch->name, series, builds));
    package_list companions = neighbours_named(fix, torch, TORCH_COMPANIONS);
    list_each (companion, &companions)
        if (companion->installer == INSTALLER_CONDA)
            list_push(&step->conda, text_format("%s=*=%s", companion->name, builds));
    return step;
}

/* A wheel is built for PyPI's torch. NULL when other conda packages count on conda's. */
static struct fix_step *leave_conda(struct fix *fix, const struct package *torch,
                                    struct torch_build build, const struct package *wheel)
{
    package_list family =
        neighbours_named(fix, torch, "pytorch libtorch " TORCH_COMPANIONS " " CONDA_CPU_PINS);
    bool is_counted_on =
        any_of(need, needs_on(fix->trace, torch),
               package_is_conda_record(need->declarer) && !need->is_constraint &&
                   !text_matches_any(need->declarer->name, TORCH_COMPANIONS " " CONDA_CPU_PINS));
    if (is_counted_on ||
        !step_remove(fix, those_of(member, family, package_is_conda_record(member))))
        return NULL;
    struct fix_step *step = order_wheels(fix, torch, build, 0);
    step->place = wheel;
    return step;
}

/* NULL for a torch that no installer can replace. */
static struct fix_step *replace(struct fix *fix, const struct framework *torch,
                                struct torch_build build, const struct package *sake,
                                const struct trace *machine)
{
    const struct package *package = trace_package(fix->trace, torch->package);
    fix->otherwise = text_format("Install torch %s for %s%s.", build.version,
                                 build.cuda ? "CUDA " : "the CPU", text_or(build.cuda, ""));
    if (!package || package->editable)
        return NULL;
    struct fix_step *step = NULL;
    if (package->installer != INSTALLER_CONDA)
        step = replace_wheels(fix, torch, package, build);
    else if (sake && sake->installer != INSTALLER_CONDA)
        step = leave_conda(fix, package, build, sake);
    const struct package *numpy = graph_package(package->seen_from, "numpy");
    if (step && numpy && numpy->installer != INSTALLER_CONDA &&
        version_part(numpy->version, 0) > 1 &&
        version_compare(build.version, FIRST_TORCH_FOR_NUMPY_2) < 0)
        list_push(&step->pypi, "numpy<2");
    return step ?: replace_conda_packages(fix, package, build, machine);
}

bool fix_replace_torch(struct fix *fix, const struct framework *torch, const struct trace *machine)
{
    const struct torch_host *host = torch_host_of(machine);
    struct torch_build same = torch_build_of(host, torch->version), build = same;
    if (!same.version || !package_is_conda_record(trace_package(fix->trace, torch->package)))
        build = torch_build_near(host, torch->version);
    bool keeps_version = version_compare(build.version, torch->version) == 0;
    if (!build.version ||
        (keeps_version && text_equal(version_truncate(torch->built_for_cuda, 2), build.cuda))) {
        fix->otherwise = "No other release of torch is known to suit this driver and GPU.";
        return false;
    }
    struct fix_step *step = replace(fix, torch, build, NULL, machine);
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
    for (const struct torch_release *row = torch_releases; row->version && !(upwards && nearest);
         row++)
        for (long patch = 0; patch <= version_part(row->version, 2); patch++) {
            const char *candidate = text_format("%s.%ld", version_truncate(row->version, 2), patch);
            nearest = pep440_allows(range, candidate) == FIT_YES ? candidate : nearest;
        }
    return nearest;
}

void fix_move_torch(struct fix *fix, const struct framework *torch, const char *range,
                    const struct package *sake)
{
    const struct trace *trace = fix->trace;
    const char *version = nearest_release(range, torch->version);
    if (!version || torch->built_for_rocm)
        return;
    struct torch_build build = torch_build_of(torch_host_of(trace), version);
    const char *pypi_cuda = torch_pypi_cuda(version, trace->run.machine);
    const char *cuda = version_truncate(torch->built_for_cuda, 2);
    if (torch->cpu_only)
        build = (struct torch_build){version, NULL, !pypi_cuda};
    else if (build.version && wheel_flavor(trace_package(trace, torch->package)) && cuda &&
             text_contains(torch_release_of(version)->cuda_builds, cuda))
        build = (struct torch_build){version, cuda, text_equal(cuda, pypi_cuda)};
    struct fix_step *step = build.version ? replace(fix, torch, build, sake, trace) : NULL;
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
        fix_require(fix, torch, NULL,
                    text_format("%s libtorch=%s", conda_pin(torch), torch->version));
    else
        fix_restore(fix, torch);
}
