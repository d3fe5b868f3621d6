#include "facts/cuda/static_cudart.h"

#include <string.h>

#include "base/text.h"
#include "facts/cuda/version_binary.h"
#include "knowledge/components.h"

enum {
    SMALLEST_RUNTIME = 256 << 10,
    CONSTANTS_SEARCHED = 16 << 20,
};

/* Every cudart from 10.2 to 13.0 imports these, and little else has them all. Looking for them
 * first saves reading the constants of each library. */
static const char *const telltale_imports[] = {"dlvsym", "mkfifo", "shm_open"};

static bool has_telltale_imports(const struct elf_file *elf)
{
    /* A GNU hash table needs the imports in front of the exports. */
    bool imports_come_first = elf_section(elf, ".gnu.hash").data != NULL;
    size_t count = imports_come_first ? SIZE_MAX : elf_symbol_count(elf), found = 0;
    struct elf_symbol symbol;
    for (size_t index = 1; index < count && elf_symbol_at(elf, index, &symbol); index++) {
        if (symbol.defined && !symbol.local && imports_come_first)
            break;
        array_each (name, telltale_imports)
            found += !symbol.defined && text_equal(symbol.name, *name);
    }
    return found >= ARRAY_COUNT(telltale_imports);
}

/* The runtime is linked last, so its constants are near the end. */
static bool has_runtime_messages(const struct elf_file *elf)
{
    static const char message[] = "CUDA driver version is insufficient for CUDA runtime version";
    struct elf_bytes constants = elf_section(elf, ".rodata");
    size_t skipped = constants.size > CONSTANTS_SEARCHED ? constants.size - CONSTANTS_SEARCHED : 0;
    return constants.data &&
           memmem(constants.data + skipped, constants.size - skipped, message, sizeof message);
}

static bool needs_shared_cudart(const struct file *file)
{
    list_each (needed, &file->needed)
        if (text_starts_with(needed, "libcudart"))
            return true;
    return false;
}

void static_cudart_describe(struct file *file, const struct elf_file *elf)
{
    if (file->size < SMALLEST_RUNTIME || text_equal(file->component, "cudart") ||
        component_kind(file->component) == COMPONENT_DRIVER || !has_telltale_imports(elf))
        return;
    /* NVIDIA's own libraries are too large to search, and kernels need a runtime to load them. */
    bool has_kernels = elf_section(elf, ".nvFatBinSegment").data && !needs_shared_cudart(file);
    file->static_cudart = (file->component && has_kernels) || has_runtime_messages(elf);
    if (file->static_cudart && !file->component)
        file->static_cudart_version = binary_static_cudart_version(elf);
}
