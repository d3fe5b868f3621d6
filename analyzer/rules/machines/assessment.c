#include "rules/machines/assessment.h"

#include "knowledge/targets.h"
#include "rules/rule.h"

static const struct framework *framework_named(const struct trace *trace, const char *name)
{
    return trace_framework_in(trace, trace->examination->environment, name);
}

static const char *label_of(const char *name, const char *version)
{
    return version ? text_format("%s %s", name, version) : name;
}

/* A framework needs every one of its libraries. An extension may have one for each kind of GPU, or
 * for each CUDA, and needs one that suits. */
static void add_binary(const struct trace *trace, struct assessment *assessment,
                       const struct gpu_binary *binary)
{
    const struct package *package = trace_package(trace, binary->package);
    const struct framework *framework = framework_named(trace, binary->framework);
    bool is_its_own = framework && text_equal(binary->package, framework->package) &&
                      (package || path_is_inside(binary->path, framework->directory));
    const char *label = is_its_own ? label_of(framework->name, framework->version)
                        : package  ? label_of(package->name, package->version)
                                   : path_name(binary->path);
    struct fitness fitness = gpu_fit_judge(binary, assessment->machine);
    struct part part = {label, package, framework, .binary = binary, .fitness = fitness};
    struct part *known = first_of(each, assessment->parts,
                                  text_equal(each->label, label) && each->framework == framework);
    if (!known) {
        list_push(&assessment->parts, NEW_COPY(struct part, &part));
        return;
    }
    bool needs_more = version_compare(fitness.oldest_driver, known->fitness.oldest_driver) > 0;
    bool is_worse =
        fitness.fit == known->fitness.fit ? needs_more : fitness.fit > known->fitness.fit;
    if (is_worse == (framework != NULL))
        *known = part;
}

static struct assessment *assess(const struct trace *trace, const struct machine *machine)
{
    struct assessment *assessment = NEW_WITH(struct assessment, .machine = machine);
    part_list *parts = &assessment->parts;
    list_each (binary, &trace->examination->gpu_binaries)
        add_binary(trace, assessment, binary);
    bool has_cuda = any_of(part, *parts, part->framework), has_gpu_code = parts->count > 0;
    list_each (part, parts)
        part->decides = part->framework || !has_cuda;
    /* Beside a framework that has CUDA, another one's CPU build is a common choice. */
    framework_kind_each (kind) {
        const struct framework *framework = framework_named(trace, kind->name);
        if (framework && (framework->cpu_only || framework->built_for_rocm))
            list_push(parts, NEW_WITH(struct part, label_of(framework->name, framework->version),
                                      trace_package(trace, framework->package), framework,
                                      .decides = !has_cuda && (kind->leads || !has_gpu_code),
                                      .fitness.fit = GPU_FIT_NO_CODE));
    }
    assessment->worst = best_of(part, *parts, part->decides ? 1 + part->fitness.fit : 0);
    assessment->fit = assessment->worst ? assessment->worst->fitness.fit : 0;
    return assessment;
}

/* A driver that loaded may be a forward-compatibility one, and newer than the kernel's. */
static machine_list machines_here(const struct trace *trace)
{
    const char *loaded = maybe(trace_real_driver(trace), version);
    const char *driver = text_or(loaded, maybe(trace->gpu_host, kernel_version));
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

struct support support_of(const struct trace *trace)
{
    const struct examination *examination = trace->examination;
    struct support support = {0};
    support.has_gpu_code =
        examination && any_of(binary, examination->gpu_binaries, binary->fatbins.count);
    if (!support.has_gpu_code)
        return support;
    bool is_for_arm = text_equal(examination->gpu_binaries.items[0]->host, "aarch64");
    for (const struct gpu_architecture *row = gpu_architectures; row->sm; row++) {
        struct machine machine = {0};
        machine_set_gpu(&machine, text_format("sm_%u", row->sm));
        bool suits_host = is_for_arm || !gpu_architecture_is_for_arm(row);
        const struct assessment *assessment = suits_host ? assess(trace, &machine) : NULL;
        if (!assessment || assessment->fit > GPU_FIT_JIT)
            continue;
        list_push(&support.archs, machine.arch);
        if (assessment->fit == GPU_FIT_JIT)
            list_push(&support.jit_archs, machine.arch);
        const char *driver = row->oldest_driver;
        list_each (part, &assessment->parts)
            if (part->decides && version_compare(part->fitness.oldest_driver, driver) > 0)
                driver = part->fitness.oldest_driver;
        driver = version_truncate(driver, 1);
        if (!support.oldest_driver || version_compare(driver, support.oldest_driver) < 0)
            support.oldest_driver = text_or(driver, support.oldest_driver);
    }
    return support;
}
