#include "formats/driver_binary.h"

#include <jansson.h>
#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "formats/elf/elf.h"
#include "knowledge/components.h"

#define VERSION_PHRASE "Version "

enum {
    LOWEST_BRANCH = 100,
    LONGEST_VERSION = 16,
    /* The phrase is near the start of 70 MB of constants. */
    VERSION_SEARCH_SIZE = 4 << 20,
    LARGEST_STUB = 512 << 10,
    LONGEST_STUB_FUNCTION = 32,
};

/* Puts 34, CUDA_ERROR_STUB_LIBRARY, in the register for results. */
static const struct {
    int machine;
    unsigned char code[5];
    size_t size;
} stub_results[] = {
    {EM_X86_64, {0xb8, 0x22, 0x00, 0x00, 0x00}, 5}, /* mov $34, %eax */
    {EM_AARCH64, {0x40, 0x04, 0x80, 0x52}, 4},      /* mov w0, #34 */
};

const char *driver_version_in(const char *text)
{
    if (version_part(text, 0) < LOWEST_BRANCH || version_part(text, 1) < 0)
        return NULL;
    /* Not version_truncate: "575.57.08" must keep its zero. */
    size_t length = strspn(text, "0123456789.");
    return text_slice(text, text[length - 1] == '.' ? length - 1 : length);
}

static const char *version_from_constants(const struct elf_file *elf)
{
    struct elf_bytes constants = elf_section(elf, ".rodata");
    const char *at = (const char *)constants.data, *version = NULL;
    if (!at)
        return NULL;
    const char *end =
        at + (constants.size < VERSION_SEARCH_SIZE ? constants.size : VERSION_SEARCH_SIZE);
    while (!version &&
           (at = memmem(at, (size_t)(end - at), VERSION_PHRASE, strlen(VERSION_PHRASE)))) {
        at += strlen(VERSION_PHRASE);
        size_t left = (size_t)(end - at);
        version =
            driver_version_in(text_slice(at, left < LONGEST_VERSION ? left : LONGEST_VERSION));
    }
    return version;
}

bool driver_binary_mentions(const char *path, const char *text)
{
    struct elf_file *elf = elf_open(path);
    struct elf_bytes constants = elf_section(elf, ".rodata");
    bool found = constants.data && memmem(constants.data, constants.size, text, strlen(text));
    elf_close(elf);
    return found;
}

static bool only_returns_stub_error(const struct elf_file *elf, const struct elf_symbol *function)
{
    struct elf_bytes code = elf_bytes_at(elf, function->address);
    if (elf->size > LARGEST_STUB || function->size > LONGEST_STUB_FUNCTION || !code.data ||
        code.size < function->size)
        return false;
    array_each (result, stub_results)
        if (result->machine == elf->machine)
            return memmem(code.data, function->size, result->code, result->size) != NULL;
    return false;
}

/* {"format":1,"CUDA version":"12.9","driver":[535,550],"device":[1,2]} */
static void read_compat_note(const struct elf_file *elf, struct driver_binary *binary)
{
    struct elf_bytes note = elf_section_note(elf, ".note.cuda.fwd_compatibility");
    if (!note.data)
        return;
    json_t *json = json_loads(text_slice((const char *)note.data, note.size), 0, NULL), *branch;
    binary->cuda_version = text_copy(json_string_value(json_object_get(json, "CUDA version")));
    size_t index;
    json_array_foreach (json_object_get(json, "driver"), index, branch)
        if (json_is_integer(branch))
            list_push(&binary->compat_branches,
                      text_format("%" JSON_INTEGER_FORMAT, json_integer_value(branch)));
    json_decref(json);
}

struct driver_binary driver_binary_read(const char *path)
{
    struct elf_file *elf = elf_open(path);
    struct elf_symbol init;
    struct driver_binary binary = {.is_driver = elf->bits == sizeof(void *) * 8 &&
                                                elf_find_symbol(elf, "cuInit", NULL, &init)};
    binary.is_stub = binary.is_driver && only_returns_stub_error(elf, &init);
    if (!binary.is_stub)
        binary.version =
            text_or(version_from_constants(elf), driver_version_in(library_name_version(path)));
    read_compat_note(elf, &binary);
    elf_close(elf);
    return binary;
}
