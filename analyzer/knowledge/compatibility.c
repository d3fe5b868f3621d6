#include "knowledge/compatibility.h"

#include "base/text.h"
#include "base/version.h"
#include "knowledge/image.h"

/* From the release history in NVIDIA's PTX ISA manual. A row holds until the next one: both minor
 * numbers rise together, and after the last row the major numbers do too. */
static const struct isa_release {
    unsigned isa_major, isa_minor;
    unsigned cuda_major, cuda_minor;
} isa_releases[] = {
    {3, 0, 4, 1},  {3, 1, 5, 0},  {3, 2, 5, 5},  {4, 0, 6, 0},  {4, 1, 6, 5},
    {4, 2, 7, 0},  {4, 3, 7, 5},  {5, 0, 8, 0},  {6, 0, 9, 0},  {6, 3, 10, 0},
    {7, 0, 11, 0}, {8, 0, 12, 0}, {8, 6, 12, 7}, {9, 0, 13, 0},
};

/* Jetson and DRIVE GPUs share no SASS with the other GPUs of their major version. From the CUDA
 * Programming Guide's "Binary Compatibility", and PyTorch's table in torch/cuda/__init__.py. */
static const struct integrated_gpu {
    unsigned sm;
    const char *takes_other_sass_from; /* a CUDA version; NULL when support ended before that */
} integrated_gpus[] = {
    {32, NULL}, {53, NULL}, {62, NULL}, {72, NULL}, {87, "13.2"},
};

/* CUDA 13 gave Thor a major version of its own. */
enum {
    THOR_OLD_NUMBER = 101,
    THOR_NUMBER = 110,
};

const char *ptx_isa_cuda_version(unsigned major, unsigned minor)
{
    const struct isa_release *row = NULL;
    array_each (next, isa_releases)
        if (next->isa_major < major || (next->isa_major == major && next->isa_minor <= minor))
            row = next;
    if (!row)
        return NULL;
    return text_format("%u.%u", row->cuda_major + major - row->isa_major,
                       row->cuda_minor + minor - row->isa_minor);
}

static bool driver_reaches(const struct gpu_target *target, const char *cuda_version)
{
    return !target->driver_cuda || version_compare(target->driver_cuda, cuda_version) >= 0;
}

static const struct integrated_gpu *integrated_gpu(unsigned sm)
{
    array_each (gpu, integrated_gpus)
        if (gpu->sm == sm)
            return gpu;
    return NULL;
}

static unsigned current_number(unsigned sm)
{
    return sm == THOR_OLD_NUMBER ? THOR_NUMBER : sm;
}

static bool image_suits(struct gpu_image image, const struct gpu_target *target)
{
    unsigned code = current_number(image.sm), gpu = current_number(target->sm);
    if (code == gpu)
        return true;
    if (code > gpu || image.variant == GPU_VARIANT_EXACT)
        return false;
    bool is_same_major = code / 10 == gpu / 10;
    if (image.kind == GPU_IMAGE_PTX)
        return is_same_major || image.variant == GPU_VARIANT_PORTABLE;
    if (!is_same_major || integrated_gpu(code))
        return false;
    const struct integrated_gpu *integrated = integrated_gpu(gpu);
    return !integrated || (integrated->takes_other_sass_from &&
                           driver_reaches(target, integrated->takes_other_sass_from));
}

static enum gpu_verdict image_verdict(struct gpu_image image, const struct gpu_target *target)
{
    if (image.kind == GPU_IMAGE_SASS && !target->force_jit && image_suits(image, target))
        return GPU_VERDICT_SASS;
    if (image.kind != GPU_IMAGE_PTX || !image_suits(image, target))
        return GPU_VERDICT_NONE;
    return driver_reaches(target, ptx_isa_cuda_version(image.isa_major, image.isa_minor))
               ? GPU_VERDICT_JIT
               : GPU_VERDICT_PTX_TOO_NEW;
}

int ptx_isa_compare(struct gpu_image left, struct gpu_image right)
{
    return left.isa_major != right.isa_major ? left.isa_major - right.isa_major
                                             : left.isa_minor - right.isa_minor;
}

void gpu_choice_offer(struct gpu_choice *choice, struct gpu_image image,
                      const struct gpu_target *target)
{
    enum gpu_verdict verdict = image_verdict(image, target);
    if (verdict == GPU_VERDICT_NONE || verdict > choice->verdict)
        return;
    int advantage = verdict == GPU_VERDICT_PTX_TOO_NEW ? ptx_isa_compare(choice->image, image) : 0;
    if (advantage == 0)
        advantage = gpu_image_compare(image, choice->image);
    if (verdict < choice->verdict || advantage > 0)
        *choice = (struct gpu_choice){verdict, image};
}

struct gpu_choice gpu_choose(const struct gpu_image *images, size_t count,
                             const struct gpu_target *target)
{
    struct gpu_choice choice = GPU_CHOICE_NONE;
    for (size_t i = 0; i < count; i++)
        gpu_choice_offer(&choice, images[i], target);
    return choice;
}

const char *gpu_verdict_name(enum gpu_verdict verdict)
{
    static const char *const names[] = {
        [GPU_VERDICT_SASS] = "sass",
        [GPU_VERDICT_JIT] = "jit",
        [GPU_VERDICT_PTX_TOO_NEW] = "ptx_too_new",
        [GPU_VERDICT_NONE] = "none",
    };
    return names[verdict];
}
