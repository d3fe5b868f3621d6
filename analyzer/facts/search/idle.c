#include "facts/search/idle.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "os/disk.h"

#define TORCH_CORE "libtorch_cpu.so"
#define TORCH_CUDA "libtorch_cuda.so"
/* What TORCH_LIBRARY calls; how a program comes by operators that it does not name; and how it asks
 * for a GPU. All as mangled. */
#define REGISTERS_OPERATORS "_ZN5torch7LibraryC[12]E*"
#define RUNS_SAVED_MODEL "_ZN5torch3jit4load* *AOTIModel* *findSchemaOrThrow*"
#define ASKS_FOR_CUDA "_ZN5torch4cuda* *CUDAHooks*"

static bool imports(const struct elf_file *elf, const char *patterns)
{
    struct elf_symbol symbol;
    for (size_t index = 0; index < elf_symbol_count(elf); index++)
        if (elf_symbol_at(elf, index, &symbol) && !symbol.defined &&
            text_matches_any(symbol.name, patterns))
            return true;
    return false;
}

static void add_idle(const struct history *history, const struct binary *binary, bool is_called_for)
{
    struct trace *trace = history->model->trace;
    struct idle_library *idle = NEW(struct idle_library);
    *idle = (struct idle_library){history->process->id, describe_file(trace, binary->path)->path,
                                  is_called_for};
    list_push(&trace->idle_libraries, idle);
}

/* A folder that gave the program nothing was named for what the linker then dropped. Elsewhere only
 * torch's companions count, since torch's own folder holds libraries for its tests. */
static void search_folder(const struct history *history, struct image *image, const char *folder)
{
    const char *real = disk_real_path(folder), *candidates = "*.so *.so.*";
    list_each (object, &image->objects)
        if (text_equal(path_parent(object->binary->path), real))
            candidates = "libtorch[!_.b]*.so";
    string_list names = disk_list(folder);
    list_each (name, &names) {
        if (!text_matches_any(name, candidates))
            continue;
        const struct binary *binary = image_binary(image, path_join(folder, name));
        if (!image_find_file(image, binary) && strings_contain(&binary->elf->needed, TORCH_CORE) &&
            imports(binary->elf, REGISTERS_OPERATORS)) {
            add_idle(history, binary, imports(image->program->binary->elf, RUNS_SAVED_MODEL));
            return;
        }
    }
}

void idle_libraries_find(const struct history *history, struct image *image)
{
    const struct process *process = history->process;
    const struct elf_file *program = image->program->binary->elf;
    const struct object *core = image_find(image, TORCH_CORE);
    if (!core || !strings_contain(&program->needed, TORCH_CORE) || process->never_started ||
        !(process->exit_signal.known || process->exit_code.value))
        return;
    list_each (place, &image->program->tag_places)
        search_folder(history, image, place->directory);
    list_each (place, &image->library_path)
        search_folder(history, image, place->directory);
    const struct binary *cuda =
        image_binary(image, path_join(path_parent(core->binary->path), TORCH_CUDA));
    if (cuda->inode && !image_find(image, TORCH_CUDA))
        add_idle(history, cuda, imports(program, ASKS_FOR_CUDA));
}
