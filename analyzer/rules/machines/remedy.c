/* The build that would run where a package does not. */
#include "knowledge/image.h"
#include "knowledge/targets.h"
#include "rules/machines/assessment.h"
#include "rules/rule.h"

/* The trace as if those machines were one, with all their GPUs and their oldest driver. */
static const struct trace *trace_on(const struct trace *trace, machine_list machines)
{
    struct trace *moved = NEW_COPY(struct trace, trace);
    moved->gpus = (gpu_list){0};
    moved->gpu_host = NULL;
    moved->driver = NEW(struct driver);
    list_each (machine, &machines) {
        list_push(&moved->gpus, NEW_WITH(struct gpu, machine->gpu, .arch = machine->arch));
        const char *cuda = machine->driver_cuda, *oldest = moved->driver->cuda_version;
        if (cuda && (!oldest || version_compare(cuda, oldest) < 0))
            moved->driver->cuda_version = cuda;
    }
    return moved;
}

/* "P100 with driver 535 and H100". */
static const char *machines_in_words(machine_list machines)
{
    string_list labels = texts_of(machine, machines,
                                  machine->driver_assumed ? machine->gpu : machine_label(machine));
    return phrase_list(&labels, MACHINES_IN_A_SENTENCE);
}

static struct torch_build build_for(const struct trace *trace, const struct framework *torch,
                                    machine_list machines)
{
    return torch_build_near(torch_host_of(trace_on(trace, machines)), torch->version);
}

/* Adds each of `machines` that one build can serve along with those chosen. Gives the others. */
static machine_list choose_together(const struct trace *trace, const struct framework *torch,
                                    machine_list *chosen, machine_list machines)
{
    machine_list left = {0};
    list_each (machine, &machines) {
        list_push(chosen, machine);
        if (!build_for(trace, torch, *chosen).version)
            list_push(&left, chosen->items[--chosen->count]);
    }
    return left;
}

/* For as many of the machines as one build can serve, those that fail first. */
static void fix_torch(const struct trace *trace, struct finding *finding,
                      const struct misfit *misfit, const machine_list *all)
{
    const struct framework *torch = misfit->part->framework;
    machine_list chosen = {0};
    machine_list left = choose_together(trace, torch, &chosen, misfit->machines);
    if (!chosen.count) {
        fix_advise(&finding->fix, "No release of torch is known to run there.");
        return;
    }
    machine_list lost = choose_together(trace, torch, &chosen, *all);
    machine_list served = those_of(machine, *all, !any_of(other, lost, other == machine));
    if (served.count < all->count)
        finding_because(finding, "No single build runs on all %zu machines. The fix is for %s.",
                        all->count, machines_in_words(served));
    fix_replace_torch(&finding->fix, torch, trace_on(trace, chosen));
    list_each (machine, &left) {
        struct torch_build build = build_for(trace, torch, those_of(each, left, each == machine));
        finding_because(finding, "For %s there is %s.", machine_label(machine),
                        build.version
                            ? text_format("torch %s for CUDA %s", build.version, build.cuda)
                            : "no known release");
    }
}

/* Which CUDA can build for that GPU, and starts on that driver. */
static const char *suitable_cuda(const struct machine *machine)
{
    unsigned sm = gpu_arch_parse(machine->arch);
    const char *first = target_first_cuda((struct gpu_image){.sm = sm});
    long last = version_part(machine->driver_cuda, 0);
    long dropped = version_part(target_dropped_in(sm), 0);
    last = dropped > 0 && (last < 0 || dropped <= last) ? dropped - 1 : last;
    if (last > 0)
        return text_format("CUDA %ld", last);
    return first ? text_format("CUDA %s or later", first) : "a CUDA that knows it";
}

static bool is_cudnn_past_gpu(const struct part *part, const struct machine *machine)
{
    return part->binary && part->package && part->fitness.fit == GPU_FIT_NO_CODE &&
           text_equal(library_family(part->binary->path), "cudnn") &&
           target_dropped_in(gpu_arch_parse(machine->arch)) &&
           version_compare(part->package->version, FIRST_CUDNN_WITHOUT_DROPPED_GPUS) >= 0;
}

void misfit_explain(struct finding *finding, const struct misfit *misfit, const machine_list *all)
{
    const struct part *part = misfit->part;
    const struct machine *machine = misfit->machines.items[0];
    struct fix *fix = &finding->fix;
    const char *framework = maybe(part->framework, name);
    const char *name = text_or(framework, part->package ? part->package->name : part->label);
    finding_because(finding, "So %s cannot use the GPU on %s.", framework ?: "that package",
                    machines_in_words(misfit->machines));
    if (part->fitness.fit == GPU_FIT_OTHER_HOST) {
        fix_advise(fix, "Build the environment on an %s machine, or for one.", machine->host);
    } else if (is_cudnn_past_gpu(part, machine)) {
        const char *range =
            text_format("%s<" FIRST_CUDNN_WITHOUT_DROPPED_GPUS, part->package->name);
        fix_require(fix, part->package, range, range);
    } else if (text_equal(framework, "torch")) {
        fix_torch(fix->trace, finding, misfit, all);
    } else if (!part->binary) {
        fix->otherwise = text_format("Install a CUDA build of %s.", name);
        fix_cuda_wheel(fix, part->framework);
    } else if (part->fitness.fit >= GPU_FIT_PACKED_TOO_NEW) {
        fix_advise(fix, "Use a build of %s for %s, or have the driver upgraded.", name,
                   part->fitness.fit == GPU_FIT_RUNTIME_TOO_NEW
                       ? suitable_cuda(machine)
                       : text_format("CUDA %s or older", machine->driver_cuda));
    } else {
        fix_advise(fix, "Use a build of %s that has %s code, made with %s.", name, machine->arch,
                   suitable_cuda(machine));
    }
}
