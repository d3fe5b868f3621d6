#include "views/libraries.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"

static const struct file *file_or_bare(const struct trace *trace, const char *path)
{
    struct file *file = trace_file(trace, path);
    if (!file) {
        file = NEW(struct file);
        *file = (struct file){.path = path, .component = library_component(path)};
    }
    return file;
}

bool load_was_undone(const struct trace *trace, const struct load *load)
{
    const struct file *file = trace_file(trace, load->path);
    return load->failed && load->kind == LOAD_NEEDED && load->path && !load->error &&
           !load->diagnosis && !(file && file->damage);
}

static library_list fold_loads(const struct trace *trace, bool undone)
{
    library_list libraries = {0};
    struct map by_reason = {0}, paths = {0};
    list_each (load, &trace->loads) {
        const struct process *process = trace_process(trace, load->process);
        if ((process && process->rehearsed) ||
            (undone ? !load_was_undone(trace, load) : load->failed || !load->path))
            continue;
        const char *key =
            text_format("%d %d %s", load->found_by, load->found_by_observed, load->path);
        struct library *library = map_get(&by_reason, key);
        if (!library) {
            library = NEW(struct library);
            *library = (struct library){.file = file_or_bare(trace, load->path),
                                        .load = load,
                                        .repeats = !map_add(&paths, load->path)};
            map_put(&by_reason, key, library);
            list_push(&libraries, library);
        }
        list_push(&library->loads, load);
    }
    return libraries;
}

library_list libraries_of(const struct trace *trace)
{
    return fold_loads(trace, false);
}

library_list libraries_undone(const struct trace *trace)
{
    return fold_loads(trace, true);
}

static int place_in_table(const struct file *file)
{
    if (text_equal(file->component, "cudart"))
        return library_is_private_copy(file->path) ? 1 : 0;
    if (component_kind(file->component) != COMPONENT_DRIVER)
        return 2;
    return text_equal(file->component, DRIVER_COMPONENT) ? 3 : 4;
}

static int compare_cuda_libraries(const void *left, const void *right)
{
    const struct file *first = ((const struct library *)left)->file;
    const struct file *second = ((const struct library *)right)->file;
    int order = place_in_table(first) - place_in_table(second);
    return order ? order : strcasecmp(first->component, second->component);
}

library_list libraries_of_cuda(const library_list *libraries)
{
    library_list cuda = {0};
    list_each (library, libraries)
        if (library->file->component && !library->repeats)
            list_push(&cuda, library);
    list_sort(&cuda, compare_cuda_libraries);
    return cuda;
}

file_list libraries_with_static_runtime(const struct trace *trace, const library_list *libraries)
{
    string_list paths = {0};
    list_each (process, &trace->processes)
        list_push(&paths, process->executable);
    list_each (library, libraries)
        list_push(&paths, library->file->path);
    file_list files = {0};
    struct map seen = {0};
    list_each (path, &paths) {
        struct file *file = trace_file(trace, path);
        if (file && file->static_cudart && !file->component && map_add(&seen, path))
            list_push(&files, file);
    }
    return files;
}

const char *library_label(const struct file *file)
{
    if (text_equal(file->component, DRIVER_COMPONENT))
        return "driver";
    return text_or(file->component, text_or(file->soname, path_name(file->path)));
}

static bool same_name(const char *name, const char *typed)
{
    return name && strcasecmp(name, typed) == 0;
}

/* "libz.so.1.2" answers to "libz.so.1", "libz.so", "libz" and "z". */
static bool answers_to(const char *name, const char *typed)
{
    name = path_name(name);
    /* Bindings have Python modules called nvrtc.*.so and driver.*.so, which are not meant. */
    bool is_component = component_family(typed) || same_name("driver", typed);
    if (is_component && !strchr(typed, '.') && !library_component(name))
        return false;
    const char *stem = library_stem(name);
    bool is_prefix = text_starts_with(name, typed) && name[strlen(typed)] == '.';
    if (is_prefix || same_name(name, typed) || same_name(stem, typed))
        return true;
    if (text_equal(library_component(name), DRIVER_COMPONENT) && same_name("driver", typed))
        return true;
    return text_starts_with(stem, "lib") && same_name(stem + strlen("lib"), typed);
}

/* A relative path, such as "torchvision/_C.so", names the end of one. */
static bool path_is_named(const char *path, const char *typed)
{
    if (!strchr(typed, '/'))
        return answers_to(path, typed);
    return text_equal(path, typed) ||
           text_ends_with(path, text_format("/%s", path_normalize(typed)));
}

bool library_is_named(const struct file *file, const char *typed)
{
    return same_name(file->component, typed) || answers_to(file->soname, typed) ||
           path_is_named(file->path, typed);
}

bool load_is_named(const struct trace *trace, const struct load *load, const char *typed)
{
    return path_is_named(load->name, typed) || path_is_named(load->opened, typed) ||
           (load->path && library_is_named(file_or_bare(trace, load->path), typed));
}

const char *libraries_suggest(const struct trace *trace, const char *typed)
{
    string_list names = {0};
    struct map seen = {0};
    list_each (load, &trace->loads) {
        const char *name = path_name(text_or(load->name, load->path));
        const char *forms[] = {library_component(name), name, library_stem(name)};
        array_each (form, forms)
            if (*form && map_add(&seen, *form))
                list_push(&names, *form);
    }
    return text_nearest(typed, &names);
}

const char *load_error(const struct load *load)
{
    return text_or(load->error, load->diagnosis ? load->diagnosis->message : NULL);
}
