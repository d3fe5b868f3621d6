#include "facts/gpu_code/inventory.h"

#include "base/pool.h"
#include "base/text.h"
#include "formats/unpack.h"
#include "knowledge/image.h"

struct counter {
    struct inventory *inventory;
    const struct gpu_target *target;
    struct gpu_choice choice; /* in the fatbin being read */
    struct outcomes link_inputs;
    bool has_too_many_names;
};

static struct image_tally *find_tally(const struct inventory *inventory, struct gpu_image image)
{
    list_each (tally, &inventory->tallies)
        if (gpu_image_compare(tally->image, image) == 0)
            return tally;
    return NULL;
}

static void count_image(void *context, const struct fatbin_entry *entry)
{
    struct counter *counter = context;
    struct inventory *inventory = counter->inventory;
    struct image_tally *tally = find_tally(inventory, entry->image);
    if (!tally && inventory->tallies.count == IMAGE_NAME_LIMIT) {
        counter->has_too_many_names = true;
        return;
    }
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
    if (counter->target)
        gpu_choice_offer(&counter->choice, entry->image, counter->target);
}

static void count_fatbin(void *context, bool is_link_input)
{
    struct counter *counter = context;
    counter->inventory->fatbin_count++;
    if (!counter->target)
        return;
    struct outcomes outcome = {.newest_ptx = counter->choice.image};
    outcome.fatbins[counter->choice.verdict] = 1;
    outcomes_add(is_link_input ? &counter->link_inputs : &counter->inventory->outcomes, &outcome);
    counter->choice = GPU_CHOICE_NONE;
}

static int compare_tallies(const void *left, const void *right)
{
    return gpu_image_compare(((const struct image_tally *)left)->image,
                             ((const struct image_tally *)right)->image);
}

struct inventory *inventory_take(const struct elf_file *file, const struct gpu_target *target)
{
    struct inventory *inventory = NEW(struct inventory);
    struct counter counter = {inventory, target, .choice = GPU_CHOICE_NONE};
    struct gpu_code_scan scan =
        gpu_code_scan(file, &(struct gpu_code_visitor){count_image, count_fatbin, &counter});
    inventory->kind = scan.kind;
    inventory->damage = scan.damage;
    if (counter.has_too_many_names)
        inventory->damage = text_format("it names more than %d architectures", IMAGE_NAME_LIMIT);
    /* The driver links relocatable code anew only where the linked code does not suit. */
    if (inventory->outcomes.fatbins[GPU_VERDICT_NONE] > 0)
        outcomes_add(&inventory->outcomes, &counter.link_inputs);
    list_sort(&inventory->tallies, compare_tallies);
    return inventory;
}

struct inventory *inventory_copy(const struct inventory *inventory)
{
    struct inventory *copy = NEW(struct inventory);
    *copy = *inventory;
    copy->path = text_copy(inventory->path);
    copy->damage = text_copy(inventory->damage);
    copy->tallies = (image_tally_list){0};
    list_each (tally, &inventory->tallies) {
        list_push(&copy->tallies, NEW(struct image_tally));
        *copy->tallies.items[tally_index] = *tally;
    }
    return copy;
}

enum gpu_verdict outcomes_verdict(const struct outcomes *outcomes)
{
    for (int verdict = GPU_VERDICT_PTX_TOO_NEW; verdict >= GPU_VERDICT_SASS; verdict--)
        if (outcomes->fatbins[verdict] > 0)
            return (enum gpu_verdict)verdict;
    return GPU_VERDICT_NONE;
}

const char *outcomes_cuda_needed(const struct outcomes *outcomes)
{
    return ptx_isa_cuda_version(outcomes->newest_ptx.isa_major, outcomes->newest_ptx.isa_minor);
}

void outcomes_add(struct outcomes *total, const struct outcomes *part)
{
    for (size_t verdict = 0; verdict < ARRAY_COUNT(total->fatbins); verdict++)
        total->fatbins[verdict] += part->fatbins[verdict];
    if (ptx_isa_compare(part->newest_ptx, total->newest_ptx) > 0)
        total->newest_ptx = part->newest_ptx;
}
