#include "rules/machines/remedy.h"

#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/releases.h"
#include "fix/torch.h"
#include "knowledge/components.h"
#include "knowledge/frameworks.h"
#include "knowledge/image.h"
#include "knowledge/targets.h"
#include "words/phrases.h"

/* The trace as if those machines were one, with all their GPUs and their oldest driver. */
static const struct trace *trace_on(const struct trace *trace, const machine_list *machines)
{
    struct trace *moved = NEW(struct trace);
    *moved = *trace;
    moved->gpus = (gpu_list){0};
    moved->gpu_host = NULL;
    moved->driver = NEW(struct driver);
    list_each (machine, machines) {
        struct gpu *gpu = NEW(struct gpu);
        *gpu = (struct gpu){.name = machine->gpu, .arch = machine->arch};
        list_push(&moved->gpus, gpu);
        const char *cuda = machine->driver_cuda, *oldest = moved->driver->cuda_version;
        if (cuda && (!oldest || version_compare(cuda, oldest) < 0))
            moved->driver->cuda_version = cuda;
    }
    return moved;
}

const char *machines_in_words(const machine_list *machines)
{
    string_list labels = {0};
    list_each (machine, machines)
        strings_push_unique(&labels,
                            machine->driver_assumed ? machine->gpu : machine_label(machine));
    return phrase_list(&labels, MACHINES_IN_A_SENTENCE);
}

static struct torch_build build_for(const struct trace *trace, const struct framework *torch,
                                    const machine_list *machines)
{
    return releases_suitable_torch(trace_on(trace, machines), torch->version);
}

/* Adds each of `machines` that one build can serve along with those chosen so far. Returns the
 * others. */
static machine_list choose_together(const struct trace *trace, const struct framework *torch,
                                    machine_list *chosen, const machine_list *machines)
{
    machine_list left = {0};
    list_each (machine, machines) {
        list_push(chosen, machine);
        if (!build_for(trace, torch, chosen).version) {
            chosen->count--;
            list_push(&left, machine);
        }
    }
    return left;
}

/* For as many of the machines as one build can serve, those that fail first. */
static void fix_torch(const struct trace *trace, struct finding *finding,
                      const struct misfit *misfit, const machine_list *all)
{
    const struct framework *torch = misfit->part->framework;
    machine_list failing = {0}, served = {0};
    machine_list left = choose_together(trace, torch, &failing, &misfit->machines);
    if (!failing.count) {
        fix_advise(&finding->fix, "No release of torch is known to run there.");
        return;
    }
    machine_list both = failing;
    if (choose_together(trace, torch, &both, all).count) {
        for (size_t index = failing.count; index < both.count; index++)
            list_push(&served, both.items[index]);
        finding_because(finding, "No single build runs on all %zu machines. The fix is for %s.",
                        all->count, machines_in_words(&served));
    }
    fix_replace_torch(trace_on(trace, &both), &finding->fix, torch);
    list_each (machine, &left) {
        machine_list alone = {&left.items[machine_index], 1, 1};
        struct torch_build build = build_for(trace, torch, &alone);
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
    long last = version_part(machine->driver_cuda, 0),
         dropped = version_part(target_dropped_in(sm), 0);
    last = dropped > 0 && (last < 0 || dropped <= last) ? dropped - 1 : last;
    if (last > 0)
        return text_format("CUDA %ld", last);
    return first ? text_format("CUDA %s or later", first) : "a CUDA that knows it";
}

static void fix_without_cuda(struct fix *fix, const struct part *part)
{
    const struct framework_kind *kind = framework_kind_named(part->framework->name);
    fix->otherwise = text_format("Install a CUDA build of %s.", kind->name);
    if (!kind->cuda_wheel || !part->package || !part->framework->version)
        return;
    const char *requirement = text_format("%s==%s", kind->cuda_wheel, part->framework->version);
    if (kind->rival_wheels)
        fix_swap(fix, part->package, requirement);
    else
        fix_require(fix, part->package, (struct fix_request){.pypi = requirement});
}

static bool is_cudnn_past_gpu(const struct part *part, const struct machine *machine)
{
    return part->binary && part->package && part->fitness.fit == GPU_FIT_NO_CODE &&
           text_equal(component_family(library_component(part->binary->path)), "cudnn") &&
           target_dropped_in(gpu_arch_parse(machine->arch)) &&
           version_compare(part->package->version, FIRST_CUDNN_WITHOUT_DROPPED_GPUS) >= 0;
}

void misfit_fix(const struct trace *trace, struct finding *finding, const struct misfit *misfit,
                const machine_list *all)
{
    const struct part *part = misfit->part;
    const struct machine *machine = misfit->machines.items[0];
    struct fix *fix = &finding->fix;
    const char *name = part->framework ? part->framework->name
                       : part->package ? part->package->name
                                       : part->label;
    if (part->fitness.fit == GPU_FIT_OTHER_HOST) {
        fix_advise(fix, "Build the environment on an %s machine, or for one.", machine->host);
    } else if (is_cudnn_past_gpu(part, machine)) {
        const char *range =
            text_format("%s<%s", part->package->name, FIRST_CUDNN_WITHOUT_DROPPED_GPUS);
        fix_require(fix, part->package, (struct fix_request){.pypi = range, .conda = range});
    } else if (part->framework && text_equal(name, "torch")) {
        fix_torch(trace, finding, misfit, all);
    } else if (part->framework && !part->binary) {
        fix_without_cuda(fix, part);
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
