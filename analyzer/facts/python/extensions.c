#include "facts/python/extensions.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "facts/packages/owner.h"
#include "facts/python/environments.h"
#include "facts/python/extension_folder.h"
#include "formats/elf/elf.h"
#include "os/disk.h"
#include "trace/torch.h"

/* One interpreter, and the torch that it imported. */
struct importer {
    struct trace *trace;
    int process;
    const struct python *python;
    const struct environment *environment;
    const struct framework *torch;
};

static bool importer_of(struct trace *trace, int process, struct importer *importer)
{
    *importer = (struct importer){trace, process, trace_python_of(trace, process), NULL,
                                  trace_imported(trace, process, "torch")};
    if (importer->torch)
        importer->environment = trace_environment(trace, importer->torch->environment);
    return importer->environment != NULL;
}

static bool needs_torch(const string_list *needed)
{
    list_each (name, needed)
        if (library_is_torchs(name))
            return true;
    return false;
}

/* A library that cannot be read gets the benefit of the doubt. */
static bool is_torch_binary(const char *path)
{
    struct elf_file *elf = elf_open(path);
    elf_close(elf);
    return elf->state != ELF_INTACT || needs_torch(&elf->needed);
}

static bool holds_gpu_code(const char *path)
{
    struct elf_file *elf = elf_open(path);
    bool holds = elf_section(elf, ".nv_fatbin").size || elf_section(elf, "__nv_relfatbin").size;
    elf_close(elf);
    return holds;
}

/* `location` is a package's folder, or a compiled module that is in no package. */
static struct hidden_package *find_hidden(const struct importer *importer, const char *location)
{
    if (environment_place_of(importer->environment, path_parent(location)) == PLACE_ENVIRONMENT)
        return NULL;
    list_each (site, &importer->environment->site_packages) {
        const char *own = disk_real_path(path_join(site, path_name(location)));
        if (!own || text_equal(own, location))
            continue;
        bool is_lone = disk_is_file(location);
        const char *start = is_lone ? own : path_join(own, "__init__.py");
        if (!disk_is_file(start))
            continue;
        struct hidden_package *hidden = NEW(struct hidden_package);
        hidden->directory = own;
        hidden->package = owner_record_of(importer->trace, start);
        hidden->has_binary = is_lone;
        string_list libraries = package_libraries(own);
        list_each (library, &libraries)
            hidden->has_binary = hidden->has_binary || is_torch_binary(library);
        return hidden;
    }
    return NULL;
}

static void describe_folder(const struct importer *importer, struct extension *extension)
{
    const char *folder = extension->location;
    extension->package = owner_record_of(importer->trace, path_join(folder, "__init__.py"));
    extension->hidden = find_hidden(importer, folder);
    if (extension->package)
        extension->lost_files = package_lost_libraries(folder, extension->package);
}

static struct extension *find_extension(const struct importer *importer, const char *location)
{
    list_each (extension, &importer->trace->extensions)
        if (text_equal(extension->location, location) &&
            text_equal(extension->torch, importer->torch->directory))
            return extension;
    return NULL;
}

static struct extension *new_extension(const struct importer *importer, const char *location)
{
    struct extension *extension = NEW(struct extension);
    *extension = (struct extension){
        .name = path_name(location),
        .location = location,
        .torch = importer->torch->directory,
        .process = importer->process,
        .place = environment_place_of(importer->environment, path_parent(location)),
    };
    return extension;
}

static void add_library(const struct importer *importer, const char *path)
{
    if (library_is_torchs(path) || path_is_inside(path, importer->torch->directory))
        return;
    /* conda keeps torch's own parts in the prefix, and links to them. */
    const char *own = path_join(path_join(importer->torch->directory, "lib"), path_name(path));
    if (disk_exists(own))
        return;
    const char *folder = package_folder_of(path);
    struct extension *extension = find_extension(importer, text_or(folder, path));
    if (!extension) {
        extension = new_extension(importer, text_or(folder, path));
        list_push(&importer->trace->extensions, extension);
        if (folder) {
            describe_folder(importer, extension);
        } else {
            extension->package = owner_record_of(importer->trace, path);
            extension->hidden = extension->package ? find_hidden(importer, path) : NULL;
        }
    }
    if (strings_contain(&extension->libraries, path))
        return;
    list_push(&extension->libraries, describe_file(importer->trace, path)->path);
    extension->has_binary = true;
    extension->has_gpu_code = extension->has_gpu_code || holds_gpu_code(path);
}

static void add_loaded_libraries(struct trace *trace)
{
    list_each (load, &trace->loads) {
        const struct file *file = trace_file(trace, load->path);
        bool links_torch = file && needs_torch(&file->needed);
        struct importer importer;
        if ((!links_torch && !load->diagnosis) || !importer_of(trace, load->process, &importer))
            continue;
        if (links_torch)
            add_library(&importer, file->path);
        if (!load->diagnosis)
            continue;
        /* One that was linked without torch counts on torch being loaded globally. */
        list_each (symbol, &load->diagnosis->missing_symbols)
            if (symbol->needed_by && symbol_is_torchs(symbol->name))
                add_library(&importer, symbol->needed_by);
        list_each (missing, &load->diagnosis->missing_libraries)
            if (missing->needed_by && library_is_torchs(missing->name))
                add_library(&importer, missing->needed_by);
    }
}

static bool is_named_in_exception(const struct importer *importer, const char *name)
{
    const struct python_exception *exception = importer->python->exception;
    return exception && text_contains(exception->message, name);
}

static bool raised_import_error(const struct importer *importer, const struct python_module *module)
{
    const struct python_exception *exception = importer->python->exception;
    return exception && text_matches_any(exception->type, "ImportError ModuleNotFoundError") &&
           path_is_inside(exception->file, path_parent(module->file));
}

/* Keeps the disk out of it for the hundreds of ordinary modules. */
static bool may_be_extension(const struct importer *importer, const struct python_module *module)
{
    if (!text_ends_with(module->file, "/__init__.py") || text_equal(module->name, "torch"))
        return false;
    if (module->package || text_starts_with(module->name, "torch") ||
        is_named_in_exception(importer, module->name) || raised_import_error(importer, module))
        return true;
    const char *parent = path_parent(path_parent(module->file));
    return !strings_contain(&importer->environment->site_packages, parent) &&
           !text_matches(path_name(parent), "python3.*");
}

/* A package whose compiled part the run never asked the loader for. */
static void add_untried_package(const struct importer *importer, const struct python_module *module)
{
    const char *folder = disk_real_path(path_parent(module->file));
    if (!folder || find_extension(importer, folder))
        return;
    struct extension *extension = new_extension(importer, folder);
    describe_folder(importer, extension);
    bool is_suspect = extension->lost_files.count || text_starts_with(module->name, "torch") ||
                      (extension->hidden && extension->hidden->has_binary) ||
                      is_named_in_exception(importer, module->name);
    if (!is_suspect)
        return;
    string_list libraries = package_libraries(folder);
    list_each (library, &libraries) {
        if (library_is_for_other_python(library, importer->python->version))
            extension->binary_for_other_python = library;
        else
            extension->has_binary = extension->has_binary || is_torch_binary(library);
    }
    list_push(&importer->trace->extensions, extension);
}

void extensions_gather(struct trace *trace)
{
    add_loaded_libraries(trace);
    struct map examined = {0};
    list_each (python, &trace->pythons) {
        struct importer importer;
        if (!importer_of(trace, python->process, &importer))
            continue;
        list_each (module, &python->modules)
            if (may_be_extension(&importer, module) && map_add(&examined, module->file))
                add_untried_package(&importer, module);
    }
}

void torch_substitutes_gather(struct trace *trace)
{
    struct map examined = {0};
    list_each (load, &trace->loads) {
        struct importer importer;
        if (!library_is_torchs(load->path) || !importer_of(trace, load->process, &importer))
            continue;
        const char *directory = importer.torch->directory;
        if (!map_add(&examined, text_format("%s:%s", directory, load->path)))
            continue;
        const char *name = text_format("lib/%s.so", text_before(path_name(load->path), ".so"));
        const char *own_copy = disk_real_path(path_join(directory, name));
        if (!own_copy || text_equal(own_copy, load->path))
            continue;
        struct torch_substitute *substitute = NEW(struct torch_substitute);
        *substitute = (struct torch_substitute){load->path, own_copy, directory};
        list_push(&trace->torch_substitutes, substitute);
    }
}
