#include "facts/gpu_code/inventory.h"

#include <string.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/text.h"
#include "formats/unpack.h"
#include "knowledge/components.h"
#include "knowledge/image.h"

struct counter {
    struct code_inventory *inventory;
    struct map groups; /* by their keys */
    struct buffer key; /* of the fatbin being read: the texts of its images */
    LIST(struct stored_image) texts;
    bool has_too_many_names;
};

struct stored_image {
    struct gpu_image image;
    bool is_zstd;
    const char *text; /* with a space after it */
};

static struct image_tally *find_tally(const struct code_inventory *inventory,
                                      struct gpu_image image)
{
    list_each (tally, &inventory->tallies)
        if (gpu_image_compare(tally->image, image) == 0)
            return tally;
    return NULL;
}

/* An environment has 50,000 images, of a few dozen kinds. NULL past the limit. */
static const char *text_of(struct counter *counter, const struct fatbin_entry *entry)
{
    bool is_zstd = entry->compression == FATBIN_ZSTD;
    list_each (known, &counter->texts)
        if (known->is_zstd == is_zstd && !memcmp(&known->image, &entry->image, sizeof entry->image))
            return known->text;
    if (counter->texts.count == IMAGE_NAME_LIMIT)
        return NULL;
    struct stored_image *added = NEW(struct stored_image);
    *added = (struct stored_image){entry->image, is_zstd,
                                   text_format("%s ", fatbin_image_text(entry->image, is_zstd))};
    list_push(&counter->texts, added);
    return added->text;
}

static void count_image(void *context, const struct fatbin_entry *entry)
{
    struct counter *counter = context;
    struct code_inventory *inventory = counter->inventory;
    const char *text = text_of(counter, entry);
    if (!text) {
        counter->has_too_many_names = true;
        return;
    }
    buffer_add(&counter->key, text);
    struct image_tally *tally = find_tally(inventory, entry->image);
    if (!tally) {
        tally = NEW(struct image_tally);
        list_push(&inventory->tallies, tally);
    }
    if (tally->count++ == 0 || ptx_isa_compare(entry->image, tally->image) > 0)
        tally->image = entry->image;
    tally->stored_size += entry->stored_size;
    inventory->has_functions = inventory->has_functions || !unpack_is_placeholder(entry);
    inventory->stored_size += entry->stored_size;
    inventory->unpacked_size += unpack_size(entry);
}

static void count_fatbin(void *context, bool is_link_input)
{
    struct counter *counter = context;
    counter->inventory->fatbin_count++;
    /* A second space at the end keeps link inputs apart. */
    buffer_add(&counter->key, is_link_input ? " " : "");
    const char *key = buffer_text(&counter->key);
    struct fatbin_group *group = map_get(&counter->groups, key);
    if (!group) {
        group = NEW(struct fatbin_group);
        *group = (struct fatbin_group){text_words(key, " "), 0, is_link_input};
        map_put(&counter->groups, text_copy(key), group);
        list_push(&counter->inventory->binary.fatbins, group);
    }
    group->count++;
    counter->key.size = 0;
}

static int compare_tallies(const void *left, const void *right)
{
    return gpu_image_compare(((const struct image_tally *)left)->image,
                             ((const struct image_tally *)right)->image);
}

static int linked_cuda_major(const struct elf_file *file)
{
    int major = library_cuda_major(file->soname);
    list_each (needed, &file->needed)
        major = major ? major : library_cuda_major(needed);
    return major;
}

struct code_inventory *inventory_take(const struct elf_file *file)
{
    struct code_inventory *inventory = NEW(struct code_inventory);
    struct counter counter = {.inventory = inventory};
    struct gpu_code_scan scan =
        gpu_code_scan(file, &(struct gpu_code_visitor){count_image, count_fatbin, &counter});
    inventory->kind = scan.kind;
    inventory->damage = scan.damage;
    if (counter.has_too_many_names)
        inventory->damage = text_format("it names more than %d architectures", IMAGE_NAME_LIMIT);
    inventory->binary.host = elf_machine_name(file);
    inventory->binary.cuda_major = linked_cuda_major(file);
    list_sort(&inventory->tallies, compare_tallies);
    return inventory;
}

struct code_inventory *inventory_copy(const struct code_inventory *inventory)
{
    struct code_inventory *copy = NEW(struct code_inventory);
    *copy = *inventory;
    copy->binary.path = text_copy(inventory->binary.path);
    copy->binary.fatbins = (fatbin_group_list){0};
    list_each (group, &inventory->binary.fatbins) {
        struct fatbin_group *kept = NEW(struct fatbin_group);
        *kept = (struct fatbin_group){.count = group->count, .is_link_input = group->is_link_input};
        list_each (image, &group->images)
            list_push(&kept->images, text_copy(image));
        list_push(&copy->binary.fatbins, kept);
    }
    copy->damage = text_copy(inventory->damage);
    copy->tallies = (image_tally_list){0};
    list_each (tally, &inventory->tallies) {
        list_push(&copy->tallies, NEW(struct image_tally));
        *copy->tallies.items[tally_index] = *tally;
    }
    return copy;
}
