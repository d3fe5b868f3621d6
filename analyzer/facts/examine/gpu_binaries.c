#include "facts/examine/gpu_binaries.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/gpu_code/inventory.h"
#include "facts/inventory.h"
#include "facts/packages/owner.h"
#include "graph/graph.h"
#include "knowledge/components.h"
#include "knowledge/frameworks.h"

struct reader {
    struct trace *trace;
    const struct environment *environment;
    const holding_list *holdings;
    struct map seen;
};

/* NULL for a file that has no kernels, or that was read before. */
static struct gpu_binary *add_binary(struct reader *reader, const char *path, const char *package)
{
    path = inventory_real_path(reader->trace, path);
    if (!path || !map_add(&reader->seen, path))
        return NULL;
    progress_step("reading the GPU code of %s", path_name(path));
    struct elf_file *elf = elf_open_sparse(path);
    struct code_inventory *code = elf_section_count(elf) ? inventory_take(elf) : NULL;
    elf_close(elf);
    if (!code || !code->has_functions)
        return NULL;
    code->binary.path = path;
    code->binary.package = package ? package : owner_record_of(reader->trace, path);
    list_push(&reader->trace->examination->gpu_binaries, &code->binary);
    return &code->binary;
}

static bool add_for_framework(struct reader *reader, const struct framework *framework,
                              const char *path, bool is_its_own)
{
    struct gpu_binary *binary = add_binary(reader, path, is_its_own ? framework->package : NULL);
    if (!binary)
        return false;
    binary->framework = framework->name;
    if (is_its_own && !binary->cuda_major && framework->built_for_cuda)
        binary->cuda_major = (int)version_part(framework->built_for_cuda, 0);
    return true;
}

static long major_of(const char *path)
{
    return version_part(library_name_version(path), 0);
}

/* With the parts beside it, which cuDNN opens only at their first use. */
static void add_family(struct reader *reader, const struct framework *framework, const char *path)
{
    list_each (name, inventory_list(reader->trace, path_parent(path)))
        if (text_starts_with(name, "libcu") &&
            text_equal(library_family(name), library_family(path)) &&
            major_of(name) == major_of(path) && library_decides_gpu_support(name))
            add_for_framework(reader, framework, path_join(path_parent(path), name), false);
}

/* The environment's own copy for that CUDA: a wheel's, or else conda's. */
static const char *installed_copy(const struct reader *reader, const char *family, int cuda_major)
{
    const struct package *wheel =
        graph_package(reader->environment, component_wheel(family, cuda_major));
    const struct holding *holding = holding_of(reader->holdings, wheel);
    string_list paths = holding ? holding->binaries
                                : inventory_expand(reader->trace, reader->environment->prefix,
                                                   text_format("lib/lib%s.so.*", family));
    const char *newest = NULL;
    list_each (path, &paths)
        if (text_equal(library_component(path), family) && library_suits_cuda(path, cuda_major) &&
            major_of(path) > major_of(newest))
            newest = path;
    return newest;
}

static string_list files_of(const struct reader *reader, const struct framework *framework)
{
    string_list files = {0};
    /* One with no main library links each of NVIDIA's in a module that a program may never use. */
    bool needs_linked = framework_kind_named(framework->name)->kernels;
    list_each (holding, reader->holdings) {
        if (!text_equal(holding->framework, framework->name))
            continue;
        list_each (path, &holding->linked)
            if (needs_linked && library_decides_gpu_support(path))
                list_push(&files, path);
        list_each (path, &holding->binaries)
            list_push(&files, path);
    }
    return files;
}

static void add_own_code(struct reader *reader, const struct framework *framework,
                         const string_list *files)
{
    const char *kernels = framework_kind_named(framework->name)->kernels;
    bool has_kernels = false;
    list_each (path, files)
        if (text_matches_any(library_stem(path), kernels))
            has_kernels |= add_for_framework(reader, framework, path, true);
    list_each (path, files)
        if (!has_kernels && !library_component(path))
            add_for_framework(reader, framework, path, true);
}

static void add_framework(struct reader *reader, const struct framework *framework)
{
    gpu_binary_list *binaries = &reader->trace->examination->gpu_binaries;
    size_t first = binaries->count;
    string_list files = files_of(reader, framework), families = {0};
    add_own_code(reader, framework, &files);
    int cuda_major = binaries->count > first ? binaries->items[first]->cuda_major
                                             : (int)version_part(framework->built_for_cuda, 0);
    if (binaries->count == first && cuda_major > 0) {
        struct gpu_binary *unseen = NEW(struct gpu_binary);
        *unseen = (struct gpu_binary){.path = framework->directory,
                                      .cuda_major = cuda_major,
                                      .package = framework->package,
                                      .framework = framework->name};
        list_push(binaries, unseen);
    }
    list_each (path, &files)
        if (library_family(path) && !strings_contain(&families, library_family(path))) {
            list_push(&families, library_family(path));
            add_family(reader, framework, path);
        }
    string_list opened = text_words(framework_kind_named(framework->name)->opens, " ");
    list_each (family, &opened) {
        bool is_open = cuda_major > 0 && !strings_contain(&families, family);
        const char *copy = is_open ? installed_copy(reader, family, cuda_major) : NULL;
        if (copy)
            add_family(reader, framework, copy);
    }
}

void gpu_binaries_gather(struct trace *trace, const struct environment *environment,
                         const framework_list *frameworks, const holding_list *holdings)
{
    struct reader reader = {trace, environment, holdings, {0}};
    list_each (framework, frameworks)
        if (!framework->cpu_only && !framework->built_for_rocm)
            add_framework(&reader, framework);
    list_each (holding, holdings) {
        if (holding->framework || holding->only_serves)
            continue;
        list_each (path, &holding->binaries)
            if (!library_component(path))
                add_binary(&reader, path, holding->package->record);
    }
}
