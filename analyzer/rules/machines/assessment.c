#include "rules/machines/assessment.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/frameworks.h"
#include "knowledge/targets.h"

static const struct framework *framework_named(const struct trace *trace, const char *name)
{
    list_each (framework, &trace->frameworks)
        if (text_equal(framework->name, name) &&
            text_equal(framework->environment, trace->examination->environment))
            return framework;
    return NULL;
}

static const char *label_of(const char *name, const char *version)
{
    return version ? text_format("%s %s", name, version) : name;
}

static struct part *part_of(const struct trace *trace, const struct gpu_binary *binary)
{
    struct part *part = NEW(struct part);
    const struct package *package = trace_package(trace, binary->package);
    const struct framework *framework = framework_named(trace, binary->framework);
    bool is_its_own = framework && text_equal(binary->package, framework->package) &&
                      (package || path_is_inside(binary->path, framework->directory));
    *part = (struct part){.package = package, .framework = framework, .binary = binary};
    part->label = is_its_own ? label_of(framework->name, framework->version)
                  : package  ? label_of(package->name, package->version)
                             : path_name(binary->path);
    return part;
}

/* A framework needs every one of its libraries. An extension may have one for each kind of GPU, or
 * for each CUDA, and needs one that suits. */
static void add_part(part_list *parts, struct part *part)
{
    list_each (known, parts) {
        if (!text_equal(known->label, part->label) || known->framework != part->framework)
            continue;
        enum gpu_fit fit = part->fitness.fit, known_fit = known->fitness.fit;
        bool needs_more =
            version_compare(part->fitness.oldest_driver, known->fitness.oldest_driver) > 0;
        bool is_worse = fit == known_fit ? needs_more : fit > known_fit;
        if (is_worse == (part->framework != NULL))
            *known = *part;
        return;
    }
    list_push(parts, part);
}

static bool has_framework(const part_list *parts)
{
    list_each (part, parts)
        if (part->framework)
            return true;
    return false;
}

/* Beside a framework that has CUDA, another one's CPU build is a common choice. */
static void add_builds_without_cuda(const struct trace *trace, part_list *parts)
{
    bool has_cuda = has_framework(parts), has_gpu_code = parts->count > 0;
    framework_kind_each (kind) {
        const struct framework *framework = framework_named(trace, kind->name);
        if (!framework || (!framework->cpu_only && !framework->built_for_rocm))
            continue;
        struct part *part = NEW(struct part);
        *part = (struct part){.label = label_of(framework->name, framework->version),
                              .package = trace_package(trace, framework->package),
                              .framework = framework,
                              .decides = !has_cuda && (kind->leads || !has_gpu_code),
                              .fitness.fit = GPU_FIT_NO_CODE};
        list_push(parts, part);
    }
}

static struct assessment *assess(const struct trace *trace, const struct machine *machine)
{
    struct assessment *assessment = NEW(struct assessment);
    assessment->machine = machine;
    part_list *parts = &assessment->parts;
    list_each (binary, &trace->examination->gpu_binaries) {
        struct part *part = part_of(trace, binary);
        part->fitness = gpu_fit_judge(binary, machine);
        add_part(parts, part);
    }
    bool extensions_decide = !has_framework(parts);
    list_each (part, parts)
        part->decides = part->framework || extensions_decide;
    add_builds_without_cuda(trace, parts);
    list_each (part, parts)
        if (part->decides && (!assessment->worst || part->fitness.fit > assessment->fit)) {
            assessment->worst = part;
            assessment->fit = part->fitness.fit;
        }
    return assessment;
}

/* A driver that loaded may be a forward-compatibility one, and newer than the kernel's. */
static machine_list machines_here(const struct trace *trace)
{
    const struct driver *loaded = trace->driver;
    const char *driver = text_or(loaded && loaded->kind != DRIVER_STUB ? loaded->version : NULL,
                                 trace->gpu_host ? trace->gpu_host->kernel_version : NULL);
    machine_list machines = {0};
    struct map seen = {0};
    list_each (gpu, &trace->gpus) {
        const char *name = text_or(gpu->arch, gpu->name);
        struct machine *machine = NEW(struct machine);
        if (!name || !map_add(&seen, name) || machine_set_gpu(machine, name))
            continue;
        machine->gpu = text_or(gpu->name, machine->gpu);
        if (driver)
            machine_set_driver(machine, driver);
        list_push(&machines, machine);
    }
    return machines;
}

assessment_list assessments_of(const struct trace *trace)
{
    assessment_list assessments = {0};
    machine_list machines = trace->run.machines.count ? trace->run.machines : machines_here(trace);
    list_each (machine, &machines)
        if (trace->examination)
            list_push(&assessments, assess(trace, machine));
    return assessments;
}

const char *part_words(const struct part *part, const struct machine *machine)
{
    if (part->binary)
        return fitness_words(&part->fitness, machine);
    return part->framework->cpu_only ? "is a CPU build" : "is built for ROCm";
}

static const char *driver_needed(const struct assessment *assessment, const char *oldest_for_gpu)
{
    const char *needed = oldest_for_gpu;
    list_each (part, &assessment->parts)
        if (part->decides && version_compare(part->fitness.oldest_driver, needed) > 0)
            needed = part->fitness.oldest_driver;
    return version_truncate(needed, 1);
}

struct support support_of(const struct trace *trace)
{
    const struct examination *examination = trace->examination;
    struct support support = {0};
    for (size_t index = 0; examination && index < examination->gpu_binaries.count; index++)
        support.has_gpu_code |= examination->gpu_binaries.items[index]->fatbins.count > 0;
    if (!support.has_gpu_code)
        return support;
    bool is_for_arm = text_equal(examination->gpu_binaries.items[0]->host, "aarch64");
    for (const struct gpu_architecture *row = gpu_architectures; row->sm; row++) {
        struct machine machine = {0};
        machine_set_gpu(&machine, text_format("sm_%u", row->sm));
        const struct assessment *assessment =
            is_for_arm || !gpu_architecture_is_for_arm(row) ? assess(trace, &machine) : NULL;
        if (!assessment || assessment->fit > GPU_FIT_JIT)
            continue;
        list_push(&support.archs, machine.arch);
        if (assessment->fit == GPU_FIT_JIT)
            list_push(&support.jit_archs, machine.arch);
        const char *driver = driver_needed(assessment, row->oldest_driver);
        if (!support.oldest_driver || version_compare(driver, support.oldest_driver) < 0)
            support.oldest_driver = text_or(driver, support.oldest_driver);
    }
    return support;
}
