#include "knowledge/image.h"

#include <string.h>

#include "base/text.h"

/* In the order of listing. */
static const struct kind_name {
    enum gpu_image_kind kind;
    const char *prefix;
} kind_names[] = {
    {GPU_IMAGE_SASS, "sm_"},
    {GPU_IMAGE_PTX, "compute_"},
    {GPU_IMAGE_LTO, "lto_"},
};

static size_t kind_rank(struct gpu_image image)
{
    size_t rank = 0;
    while (rank < ARRAY_COUNT(kind_names) && kind_names[rank].kind != image.kind)
        rank++;
    return rank;
}

const char *gpu_image_name(struct gpu_image image)
{
    size_t rank = kind_rank(image);
    if (rank == ARRAY_COUNT(kind_names))
        return NULL;
    const char *suffix = image.variant == GPU_VARIANT_EXACT    ? "a"
                         : image.variant == GPU_VARIANT_FAMILY ? "f"
                                                               : "";
    return text_format("%s%u%s", kind_names[rank].prefix, image.sm, suffix);
}

bool gpu_image_parse(const char *name, struct gpu_image *image)
{
    struct ptx_cursor cursor = {name, name ? strlen(name) : 0};
    array_each (entry, kind_names) {
        *image = (struct gpu_image){.kind = entry->kind};
        if (ptx_take(&cursor, entry->prefix))
            return ptx_take_architecture(&cursor, image) && ptx_is_over(&cursor);
    }
    return false;
}

int gpu_image_compare(struct gpu_image left, struct gpu_image right)
{
    if (left.kind != right.kind)
        return kind_rank(left) < kind_rank(right) ? -1 : 1;
    if (left.sm != right.sm)
        return left.sm < right.sm ? -1 : 1;
    return left.variant - right.variant;
}

unsigned gpu_arch_parse(const char *text)
{
    struct ptx_cursor cursor = {text, text ? strlen(text) : 0};
    bool has_prefix = ptx_take(&cursor, "sm_") || ptx_take(&cursor, "sm");
    struct gpu_image image;
    if (!ptx_take_architecture(&cursor, &image))
        return 0;
    if (!has_prefix && image.variant == GPU_VARIANT_PORTABLE && ptx_take(&cursor, ".")) {
        unsigned major = image.sm;
        if (!ptx_take_architecture(&cursor, &image) || image.sm > 9)
            return 0;
        image.sm += major * 10;
    }
    /* A smaller number is more likely a major version alone than a GPU from before 2010. */
    return ptx_is_over(&cursor) && image.sm >= 20 ? image.sm : 0;
}
