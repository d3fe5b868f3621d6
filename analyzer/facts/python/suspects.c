#include "facts/python/suspects.h"

#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/inventory.h"
#include "facts/packages/contents.h"
#include "facts/packages/site.h"
#include "formats/elf/elf.h"
#include "graph/errors.h"
#include "graph/imports.h"
#include "graph/needs.h"
#include "knowledge/components.h"
#include "os/disk.h"

enum {
    MOST_LOST_FILES = 20
};

struct suspects {
    struct trace *trace;
    struct map records;
    struct map missed; /* whole names */
};

static void suspect(struct suspects *suspects, const struct package *package)
{
    if (package)
        map_add(&suspects->records, package->record);
}

/* An overwritten __init__.py no longer hands on what the files beside it define. */
static void look_for_definition(struct trace *trace, struct package *package, struct miss miss)
{
    const char *beside = text_format("%s/*.py", miss.module);
    content_list contents = contents_of(trace, package, NULL);
    list_each (content, &contents) {
        if (!text_matches(content->path, beside) || strchr(text_after(content->path, "/"), '/'))
            continue;
        const char *source = disk_read(path_join(package->site, content->path), NULL);
        const char *const definitions[] = {"\n%s = ", "\ndef %s(", "\nclass %s(", "\nclass %s:"};
        array_each (definition, definitions)
            if (text_contains(source, text_replace(*definition, "%s", miss.name)))
                strings_push_unique(&package->lists_missed, miss_whole(miss));
    }
}

static void suspect_sharers(struct suspects *suspects, const struct environment *environment,
                            struct miss miss)
{
    const char *module = miss_whole(miss);
    const char *top = text_slice(module, strcspn(module, "."));
    const package_list *sharers =
        environment ? map_get(&environment->packages_by_module, top) : NULL;
    for (size_t index = 0; sharers && index < sharers->count; index++) {
        suspect(suspects, sharers->items[index]);
        if (sharers->count > 1 && miss.name && sharers->items[index]->site)
            look_for_definition(suspects->trace, sharers->items[index], miss);
    }
}

/* A compiled module that is there, under a name that this Python does not look for. */
static void look_for_misnamed(struct trace *trace, const struct python *python, const char *module)
{
    const char *pattern = text_format("%s.cpython-*.so", text_replace(module, ".", "/"));
    const struct process *process = trace_process(trace, python->process);
    string_list folders = {0};
    list_each (imported, &python->modules)
        if (text_starts_with(module, text_format("%s.", imported->name)))
            strings_push_unique(&folders, path_parent(path_parent(imported->file)));
    bool has_parent = folders.count > 0;
    list_each (entry, &python->search_path)
        if (!has_parent && process)
            strings_push_unique(&folders, path_normalize(path_join(process->directory, entry)));
    const char *own = text_format("*.cpython-3%ld-%s-*-gnu*.so", version_part(python->version, 1),
                                  text_or(trace->run.machine, "*"));
    list_each (folder, &folders) {
        string_list found = inventory_expand(trace, folder, pattern);
        list_each (path, &found)
            if (text_matches(path, own))
                return;
        if (!found.count)
            continue;
        struct misnamed_module *misnamed = NEW(struct misnamed_module);
        *misnamed = (struct misnamed_module){
            module, text_or(disk_real_path(found.items[0]), found.items[0]), python->process};
        list_push(&trace->misnamed_modules, misnamed);
        return;
    }
}

/* A name may also come from a checkpoint or a setting, and then the package is only its bearer. */
static void check_spelling(struct trace *trace, const struct raised *error)
{
    const char *file = frames_caller(&error->frames);
    const struct package *caller = graph_path_owner(trace, file);
    if (caller && text_contains(disk_read(file, NULL), miss_last(error->miss)))
        strings_push_unique(&trace_package(trace, caller->record)->spells_missed,
                            miss_whole(error->miss));
}

static void follow_error(struct suspects *suspects, const struct raised *error)
{
    struct trace *trace = suspects->trace;
    list_each (frame, &error->frames)
        suspect(suspects, graph_path_owner(trace, frame->file));
    const char *missed = miss_whole(error->miss);
    if (!missed || strpbrk(missed, " /*?["))
        return;
    suspect_sharers(suspects, trace_environment(trace, error->python->environment), error->miss);
    check_spelling(trace, error);
    if (strchr(error->miss.module, '.') && error->miss.name)
        map_add(&suspects->missed, error->miss.module);
    if (map_add(&suspects->missed, missed) || !error->miss.name)
        look_for_misnamed(trace, error->python, missed);
}

/* A package that lists a library which the loader did not find, or found somewhere else. */
static void follow_load(struct suspects *suspects, const struct load *load, struct map *seen)
{
    struct trace *trace = suspects->trace;
    const struct environment *environment = graph_environment(trace, load->process);
    if (load->diagnosis && !load->recovered)
        suspect(suspects, graph_path_owner(trace, text_or(load->path, load->name)));
    const char *name = path_name(load->name);
    if (!environment || !library_component(name) ||
        path_is_inside(load->path, environment->prefix) ||
        !map_add(seen, text_format("%s/%s", environment->prefix, name)))
        return;
    list_each (folder, &environment->package_folders) {
        package_list listers = site_listers_of_absent(trace, folder, name);
        list_each (package, &listers)
            suspect(suspects, package);
    }
}

/* Looking for every file would take seconds on a network file system. */
static void check_listed_files(struct suspects *suspects, struct package *package)
{
    content_list contents = contents_of(suspects->trace, package, NULL);
    list_each (content, &contents) {
        const char *module = module_of_file(content->path);
        bool was_missed = map_has(&suspects->missed, module);
        if (was_missed)
            strings_push_unique(&package->lists_missed, module);
        bool is_start = text_equal(text_after(content->path, "/"), "__init__.py");
        if (!content_is_binary(content->path) && !was_missed && !is_start)
            continue;
        const char *path = path_normalize(path_join(package->site, content->path));
        if ((package->lost_files.count < MOST_LOST_FILES || was_missed) && !disk_exists(path) &&
            errno == ENOENT)
            list_push(&package->lost_files, path);
    }
}

static bool holds(struct elf_bytes bytes, const char *text)
{
    return bytes.data && memmem(bytes.data, bytes.size, text, strlen(text));
}

/* NumPy's header makes a module import the C interface by name, and NumPy 2 changed that name.
 * pybind11 has the name whether or not it ever uses it, but not the header's message. */
static bool knows_only_numpy_1(const char *path)
{
    struct elf_file *elf = elf_open(path);
    struct elf_bytes strings = elf_section(elf, ".rodata");
    bool is_old = holds(elf_section(elf, ".dynstr"), "PyCapsule_GetPointer") &&
                  holds(strings, "module compiled against") && holds(strings, "numpy.core.") &&
                  !holds(strings, "numpy._core");
    elf_close(elf);
    return is_old;
}

static void check_numpy(struct package *package, const char *path)
{
    const struct package *numpy = graph_package(package->seen_from, "numpy");
    if (numpy && numpy != package && version_part(numpy->version, 0) >= 2 &&
        !package->numpy_1_binary && !library_component(path) && knows_only_numpy_1(path))
        package->numpy_1_binary = path;
}

/* NumPy's complaint is often printed and passed over, and the error comes later, elsewhere. */
static void check_loaded_against_numpy(struct trace *trace)
{
    list_each (file, &trace->files) {
        struct package *package = trace_package(trace, file->package);
        if (package)
            check_numpy(package, file->path);
    }
}

static void check_listed_against_numpy(struct trace *trace, struct package *package)
{
    bool uses_numpy = need_between(trace, package, graph_package(package->seen_from, "numpy"));
    content_list contents = uses_numpy ? contents_of(trace, package, NULL) : (content_list){0};
    list_each (content, &contents)
        if (text_matches_any(content->path, "*.cpython-*.so *.abi3.so"))
            check_numpy(package, path_join(package->site, content->path));
}

void suspects_examine(struct trace *trace)
{
    struct suspects suspects = {.trace = trace};
    raised_list errors = errors_raised(trace);
    list_each (error, &errors)
        follow_error(&suspects, error);
    struct map seen = {0};
    list_each (load, &trace->loads)
        follow_load(&suspects, load, &seen);
    /* These were asked for, and nobody waits on them. */
    list_each (package, &trace->packages)
        if (trace->run.kind != RUN_COMMAND && package->has_binaries)
            suspect(&suspects, package);
    list_each (package, &trace->packages)
        if (package->site && !package->removed && map_has(&suspects.records, package->record))
            check_listed_files(&suspects, package);
    if (errors.count || trace->run.kind == RUN_DOCTOR)
        check_loaded_against_numpy(trace);
    list_each (package, &trace->packages)
        if (trace->run.kind == RUN_DOCTOR && package->has_binaries && !package->removed)
            check_listed_against_numpy(trace, package);
}
