/* Runtimes before CUDA 12 load fatbins through the driver's private tables, where no hook sees
 * them. What became of them is predicted from the images in their files. */
#include "base/buffer.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "fold/driver/state.h"
#include "formats/gpu_code.h"
#include "knowledge/components.h"

enum {
    FIRST_CUDA_THAT_LOADS_IN_PUBLIC = 12
};

void private_fold_registration(struct driver_fold *fold, const struct record *record)
{
    struct driver_process *process = driver_process_of(fold, record);
    long major = version_part(library_name_version(record_string(record, 1)), 0);
    if (major > 0 && major < FIRST_CUDA_THAT_LOADS_IN_PUBLIC)
        strings_push_unique(&process->registrants, record_string(record, 0));
}

struct file_reading {
    struct gpu_image images[MODULE_IMAGES_MAX];
    size_t count;
    struct buffer key;
    struct map sets_by_key;
    image_set_list *sets;
};

static void take_image(void *context, const struct fatbin_entry *entry)
{
    struct file_reading *reading = context;
    struct gpu_image image = entry->image;
    if (reading->count == MODULE_IMAGES_MAX)
        return;
    reading->images[reading->count++] = image;
    buffer_format(&reading->key, "%u/%u/%u/%u.%u ", image.kind, image.variant, image.sm,
                  image.isa_major, image.isa_minor);
}

static struct image_set *set_of(struct file_reading *reading)
{
    struct image_set *set = map_get(&reading->sets_by_key, buffer_text(&reading->key));
    if (set)
        return set;
    struct gpu_image *images = pool_alloc_array(reading->count, sizeof *images);
    for (size_t index = 0; index < reading->count; index++)
        images[index] = reading->images[index];
    set = NEW(struct image_set);
    *set = (struct image_set){images, reading->count, 0};
    map_put(&reading->sets_by_key, text_copy(buffer_text(&reading->key)), set);
    list_push(reading->sets, set);
    return set;
}

static void take_fatbin(void *context, bool is_link_input)
{
    struct file_reading *reading = context;
    if (!is_link_input)
        set_of(reading)->fatbins++;
    reading->count = 0;
    reading->key.size = 0;
}

static const image_set_list *image_sets_of(struct driver_fold *fold, const char *path)
{
    image_set_list *sets = map_get(&fold->image_sets_by_file, path);
    if (sets)
        return sets;
    sets = NEW(image_set_list);
    if (!path)
        return sets;
    struct file_reading reading = {.sets = sets};
    struct elf_file *file = elf_open(path);
    gpu_code_scan(file, &(struct gpu_code_visitor){take_image, take_fatbin, &reading});
    elf_close(file);
    map_put(&fold->image_sets_by_file, path, sets);
    return sets;
}

struct image_set private_guess_images(struct driver_fold *fold, const struct module_load *module,
                                      bool has_compile)
{
    struct gpu_target target = driver_process_target(module->process, module->device);
    struct image_set commonest[] = {[GPU_VERDICT_SASS] = {0}, [GPU_VERDICT_JIT] = {0}};
    const image_set_list *sets = image_sets_of(fold, text_or(module->holder, module->caller));
    list_each (set, sets) {
        enum gpu_verdict verdict = gpu_choose(set->images, set->count, &target).verdict;
        if (verdict <= GPU_VERDICT_JIT && set->fatbins > commonest[verdict].fatbins)
            commonest[verdict] = *set;
    }
    struct image_set sass = commonest[GPU_VERDICT_SASS], ptx = commonest[GPU_VERDICT_JIT];
    return (has_compile && ptx.fatbins) || ptx.fatbins > sass.fatbins ? ptx : sass;
}

static bool has_row_for(const gpu_module_list *rows, const char *owner)
{
    list_each (row, rows)
        if (text_equal(row->owner, owner))
            return true;
    return false;
}

static void predict_file(struct driver_fold *fold, const struct driver_process *process,
                         const char *path, gpu_module_list *rows)
{
    struct gpu_target target = driver_process_target(process, 0);
    bool was_used = has_row_for(rows, path);
    const image_set_list *sets = image_sets_of(fold, path);
    list_each (set, sets) {
        bool would_load = gpu_choose(set->images, set->count, &target).verdict <= GPU_VERDICT_JIT;
        if (would_load && was_used)
            continue;
        struct gpu_module *row = outcome_row(process, *set, target);
        row->owner = path;
        row->count = set->fatbins;
        row->outcome = would_load ? OUTCOME_UNUSED : OUTCOME_FAILED;
        list_push(rows, row);
    }
}

void private_predict(struct driver_fold *fold, const struct driver_process *process,
                     gpu_module_list *rows)
{
    const struct driver *driver = process->driver;
    if (!driver || driver->process != process->process->id || !driver_process_target(process, 0).sm)
        return;
    list_each (path, &process->registrants)
        predict_file(fold, process, path, rows);

    /* A program with an old runtime inside it registers out of sight too. */
    const char *program = process->process->executable;
    if (program && !process->loads_in_public && text_equal(driver->init_caller, program) &&
        !strings_contain(&process->registrants, program) && !has_row_for(rows, program))
        predict_file(fold, process, program, rows);
}
