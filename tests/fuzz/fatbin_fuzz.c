/* All of inspect but the disk: finding images, judging them, unpacking them and printing. */
#include "formats/unpack.h"
#include "tests/fuzz/fuzz.h"
#include "views/inspect/present.h"

enum {
    /* Larger images are valid, and would only slow the run. */
    LARGEST_UNPACKED = 1 << 20,
    /* Printing takes far longer than reading, so only one size of input in this many is printed. */
    PRINTED_SHARE = 7,
};

static void unpack(void *context, const struct fatbin_entry *entry)
{
    const struct elf_bytes *input = context;
    require(entry->payload >= input->data &&
            entry->stored_size <= input->size - (size_t)(entry->payload - input->data));
    if (unpack_size(entry) > LARGEST_UNPACKED)
        return;
    struct pool *outer = pool_use(pool_create());
    const char *error;
    struct elf_bytes image = unpack_image(entry, &error);
    require(image.data ? !error && image.size <= unpack_size(entry) : error != NULL);
    pool_destroy(pool_use(outer));
}

static void fuzz_input(const uint8_t *data, size_t size)
{
    static const struct machine machines[] = {
        {.gpu = "H100", .arch = "sm_90", .driver = "535", .driver_cuda = "12.2"},
        {.gpu = "sm_87", .arch = "sm_87", .driver_assumed = true},
    };
    struct survey survey = {.machine = size % 3 < 2 ? &machines[size % 3] : NULL, .files_read = 1};
    struct elf_file *file = elf_open_bytes(data, size);
    struct code_inventory *inventory = inventory_take(file);
    gpu_code_scan(file, &(struct gpu_code_visitor){unpack, NULL, &(struct elf_bytes){data, size}});
    elf_close(file);

    if (size % PRINTED_SHARE != 0)
        return;
    inventory->binary.path = "/input";
    if (survey.machine)
        inventory->fitness = gpu_fit_judge(&inventory->binary, survey.machine);
    list_push(&survey.files, inventory);
    struct output_options options = {.format = FORMAT_TEXT};
    const struct output *output = output_open(&options, discarding_stream());
    output_json(output, survey_json(&survey));
    output_document(output, survey_document(&survey, &options));
}
