#include "knowledge/gpu_fit.h"

#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"
#include "knowledge/drivers.h"
#include "knowledge/image.h"
#include "knowledge/targets.h"

#define ZSTD_SUFFIX "/zstd"

enum {
    /* Big libraries hold a stray fatbin or two for GPUs that they do not support, such as 2 of
     * 3,000 for sm_70 in cuDNN 9.19. Their least share for a supported GPU is over 1 in 100. */
    FATBINS_PER_STRAY = 200,
};

const char *fatbin_image_text(struct gpu_image image, bool is_zstd)
{
    const char *isa =
        image.isa_major ? text_format("/%u.%u", image.isa_major, image.isa_minor) : "";
    return text_format("%s%s%s", gpu_image_name(image), isa, is_zstd ? ZSTD_SUFFIX : "");
}

static bool image_from_text(const char *text, struct gpu_image *image)
{
    const char *details = strchr(text, '/');
    if (!gpu_image_parse(details ? text_slice(text, (size_t)(details - text)) : text, image))
        return false;
    if (details && version_part(details + 1, 1) >= 0) {
        image->isa_major = (uint16_t)version_part(details + 1, 0);
        image->isa_minor = (uint16_t)version_part(details + 1, 1);
    }
    return true;
}

/* Raises `newest_ptx` to the newest in the group, for whichever GPU. */
static struct outcomes outcomes_of_group(const struct fatbin_group *group,
                                         const struct gpu_target *target,
                                         struct gpu_image *newest_ptx)
{
    struct gpu_choice choice = GPU_CHOICE_NONE;
    bool is_zstd = false;
    list_each (text, &group->images) {
        struct gpu_image image;
        if (!image_from_text(text, &image))
            continue;
        gpu_choice_offer(&choice, image, target);
        if (gpu_image_compare(choice.image, image) == 0)
            is_zstd = text_ends_with(text, ZSTD_SUFFIX);
        if (ptx_isa_compare(image, *newest_ptx) > 0)
            *newest_ptx = image;
    }
    size_t count = group->count > 0 ? (size_t)group->count : 0;
    struct outcomes outcomes = {.zstd_count = is_zstd ? count : 0, .newest_ptx = choice.image};
    outcomes.fatbins[choice.verdict] = count;
    return outcomes;
}

static struct outcomes outcomes_of(const struct gpu_binary *binary, const struct gpu_target *target,
                                   struct gpu_image *newest_ptx)
{
    struct outcomes linked = {0}, link_inputs = {0};
    list_each (group, &binary->fatbins) {
        struct outcomes part = outcomes_of_group(group, target, newest_ptx);
        outcomes_add(group->is_link_input ? &link_inputs : &linked, &part);
    }
    /* The driver links relocatable code anew only where the linked code does not suit. */
    if (linked.fatbins[GPU_VERDICT_NONE] > 0)
        outcomes_add(&linked, &link_inputs);
    return linked;
}

static bool is_more_than_stray(size_t count, const struct outcomes *outcomes)
{
    size_t total = 0;
    array_each (part, outcomes->fatbins)
        total += *part;
    return count * FATBINS_PER_STRAY > total;
}

/* NVIDIA's libraries and the frameworks choose their kernels by the GPU, so where they were built
 * for it, the few fatbins that have only PTX for it are meant for others. */
static enum gpu_verdict verdict_of(const struct gpu_binary *binary, const struct outcomes *outcomes)
{
    const size_t *counts = outcomes->fatbins;
    bool chooses = library_component(binary->path) || library_framework(binary->path);
    if (chooses && is_more_than_stray(counts[GPU_VERDICT_SASS], outcomes) &&
        counts[GPU_VERDICT_SASS] > counts[GPU_VERDICT_JIT] + counts[GPU_VERDICT_PTX_TOO_NEW])
        return GPU_VERDICT_SASS;
    for (int verdict = GPU_VERDICT_PTX_TOO_NEW; verdict >= GPU_VERDICT_SASS; verdict--)
        if (is_more_than_stray(counts[verdict], outcomes))
            return (enum gpu_verdict)verdict;
    return GPU_VERDICT_NONE;
}

/* Of code that is made on the machine, or cannot be read, only its compiler's range is known. */
static enum gpu_verdict verdict_unseen(const struct gpu_binary *binary, unsigned sm)
{
    long dropped_in = version_part(target_dropped_in(sm), 0);
    return dropped_in > 0 && binary->cuda_major >= dropped_in ? GPU_VERDICT_NONE : GPU_VERDICT_SASS;
}

static bool driver_precedes(const struct machine *machine, const char *cuda)
{
    return machine->driver_cuda && version_compare(machine->driver_cuda, cuda) < 0;
}

static bool driver_starts_runtime(const struct machine *machine, int cuda_major)
{
    const char *floor = driver_floor_for_major(cuda_major);
    if (floor && machine->driver)
        return driver_is_at_least(machine->driver, floor);
    return !machine->driver_cuda || version_part(machine->driver_cuda, 0) >= cuda_major;
}

static void need_driver(struct fitness *fitness, const char *driver)
{
    if (version_compare(driver, fitness->oldest_driver) > 0)
        fitness->oldest_driver = driver;
}

struct fitness gpu_fit_judge(const struct gpu_binary *binary, const struct machine *machine)
{
    static const enum gpu_fit fits[] = {
        [GPU_VERDICT_SASS] = GPU_FIT_RUNS,
        [GPU_VERDICT_JIT] = GPU_FIT_JIT,
        [GPU_VERDICT_PTX_TOO_NEW] = GPU_FIT_PTX_TOO_NEW,
        [GPU_VERDICT_NONE] = GPU_FIT_NO_CODE,
    };
    struct gpu_target target = {gpu_arch_parse(machine->arch), machine->driver_cuda, false};
    struct gpu_image ptx = {0};
    struct fitness fitness = {.outcomes = outcomes_of(binary, &target, &ptx),
                              .cuda_major = binary->cuda_major};
    fitness.verdict = verdict_of(binary, &fitness.outcomes);
    bool is_seen = target.sm && binary->fatbins.count;
    fitness.fit = fits[is_seen ? fitness.verdict : verdict_unseen(binary, target.sm)];
    if (fitness.fit == GPU_FIT_JIT || fitness.fit == GPU_FIT_PTX_TOO_NEW)
        need_driver(&fitness, driver_branch_for_cuda(outcomes_cuda_needed(&fitness.outcomes)));
    if (is_more_than_stray(fitness.outcomes.zstd_count, &fitness.outcomes)) {
        need_driver(&fitness, driver_branch_for_cuda(FIRST_CUDA_WITH_ZSTD));
        if (driver_precedes(machine, FIRST_CUDA_WITH_ZSTD))
            fitness.fit = GPU_FIT_PACKED_TOO_NEW;
    }
    /* A static runtime has no soname, but the PTX beside it tells which CUDA made both. */
    if (!binary->cuda_major && ptx.isa_major && fitness.fit == GPU_FIT_RUNS)
        fitness.cuda_major =
            (int)version_part(ptx_isa_cuda_version(ptx.isa_major, ptx.isa_minor), 0);
    need_driver(&fitness, driver_floor_for_major(fitness.cuda_major));
    if (!driver_starts_runtime(machine, fitness.cuda_major))
        fitness.fit = GPU_FIT_RUNTIME_TOO_NEW;
    if (machine->host && binary->host && !text_equal(machine->host, binary->host))
        fitness.fit = GPU_FIT_OTHER_HOST;
    return fitness;
}

const char *gpu_fit_name(enum gpu_fit fit)
{
    return fit == GPU_FIT_RUNS ? "runs" : fit == GPU_FIT_JIT ? "jit" : "fails";
}

const char *fitness_words(const struct fitness *fitness, const struct machine *machine)
{
    const char *driver = fitness->oldest_driver ? text_format("driver %s", fitness->oldest_driver)
                                                : "a later driver";
    switch (fitness->fit) {
    case GPU_FIT_RUNS:
        return "runs";
    case GPU_FIT_JIT:
        return text_format("has only PTX for %s, to compile at first use", machine->arch);
    case GPU_FIT_NO_CODE:
        return text_format("has no code for %s", machine->arch);
    case GPU_FIT_PTX_TOO_NEW:
        return text_format("has only PTX for %s, which needs %s", machine->arch, driver);
    case GPU_FIT_PACKED_TOO_NEW:
        return text_format("is compressed in a way that needs %s", driver);
    case GPU_FIT_RUNTIME_TOO_NEW:
        return text_format("is built for CUDA %d, which needs %s", fitness->cuda_major, driver);
    default:
        return text_format("is not built for %s", machine->host);
    }
}

const char *outcomes_cuda_needed(const struct outcomes *outcomes)
{
    return ptx_isa_cuda_version(outcomes->newest_ptx.isa_major, outcomes->newest_ptx.isa_minor);
}

void outcomes_add(struct outcomes *total, const struct outcomes *part)
{
    for (size_t verdict = 0; verdict < ARRAY_COUNT(total->fatbins); verdict++)
        total->fatbins[verdict] += part->fatbins[verdict];
    total->zstd_count += part->zstd_count;
    if (ptx_isa_compare(part->newest_ptx, total->newest_ptx) > 0)
        total->newest_ptx = part->newest_ptx;
}
