#include "facts/cuda/toolkits.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/cuda/version_binary.h"
#include "facts/cuda/version_header.h"
#include "facts/inventory.h"
#include "formats/json_text.h"
#include "os/disk.h"

enum {
    DEEPEST_LIBRARY = 4 /* targets/x86_64-linux/lib/stubs */
};

static const char *version_from_json(const char *root)
{
    json_t *manifest = json_text_read(path_join(root, "version.json"));
    const char *version = json_text_member(json_object_get(manifest, "cuda"), "version");
    json_decref(manifest);
    return version;
}

static const char *version_from_text(const char *root)
{
    const char *text = disk_read(path_join(root, "version.txt"), NULL);
    return version_truncate(text_after(text, "CUDA Version "), 3);
}

static const char *version_from_header(const char *root)
{
    return header_version(root, "cudart");
}

static const char *version_from_nvcc(const char *root)
{
    return version_truncate(binary_version_at(path_join(root, "bin/nvcc"), "nvcc"), 2);
}

static const char *first_library_version(struct trace *trace, const char *root,
                                         const char *component)
{
    string_list folders = inventory_expand(trace, root, LIBRARY_FOLDERS);
    list_each (folder, &folders) {
        string_list paths = inventory_expand(trace, folder, text_format("lib%s.so*", component));
        if (paths.count)
            return binary_version_at(paths.items[0], component);
    }
    return NULL;
}

const char *toolkit_version(struct trace *trace, const char *root, const char **source)
{
    static const struct {
        const char *name;
        const char *(*read)(const char *root);
    } sources[] = {
        {"version.json", version_from_json},
        {"version.txt", version_from_text},
        {"header", version_from_header},
        {"binary", version_from_nvcc},
    };
    const char *version = NULL, *name = NULL;
    for (size_t index = 0; !version && index < ARRAY_COUNT(sources); index++) {
        version = sources[index].read(root);
        name = sources[index].name;
    }
    version = version ? version : first_library_version(trace, root, "cudart");
    if (source)
        *source = version ? name : NULL;
    return version;
}

static const char *cudnn_version(struct trace *trace, const char *root)
{
    const char *version = first_library_version(trace, root, "cudnn_graph");
    version = version ? version : first_library_version(trace, root, "cudnn");
    return version ? version : header_version(root, "cudnn");
}

/* Links into a toolkit, as from /usr/local, do not make another. */
static bool has_own(struct trace *trace, const char *root, const char *patterns)
{
    string_list paths = inventory_expand(trace, root, patterns);
    list_each (path, &paths)
        if (path_is_inside(disk_real_path(path), root))
            return true;
    return false;
}

static bool is_toolkit(struct trace *trace, const char *root)
{
    if (inventory_prefix_of(trace, root) || path_is_in_site_packages(root))
        return false;
    if (version_from_json(root) || version_from_text(root))
        return true;
    if (has_own(trace, root, "bin/nvcc"))
        return has_own(trace, root, "bin/nvcc.profile bin/ptxas include/cuda.h");
    /* A container's runtime image has only the libraries. */
    return text_matches_any(path_name(root), "cuda cuda-[0-9]*") &&
           has_own(trace, root, "lib64/libcudart.so* targets/*/lib/libcudart.so*");
}

static struct toolkit *toolkit_at(struct trace *trace, const char *root)
{
    if (!root || !map_add(&inventory_of(trace)->toolkit_roots, root) || !is_toolkit(trace, root))
        return trace_toolkit(trace, root);
    struct toolkit *toolkit = NEW(struct toolkit);
    toolkit->root = root;
    toolkit->version = toolkit_version(trace, root, &toolkit->version_source);
    toolkit->cudnn_version = cudnn_version(trace, root);
    const char *nvcc = path_join(root, "bin/nvcc");
    toolkit->nvcc = disk_is_file(nvcc) ? nvcc : NULL;
    list_push(&trace->toolkits, toolkit);
    return toolkit;
}

static void add_toolkit(struct trace *trace, const char *root, const char *named_by)
{
    struct toolkit *toolkit = toolkit_at(trace, disk_real_path(root));
    if (toolkit)
        strings_push_unique(&toolkit->named_by, named_by);
}

/* Debian's nvcc, and many a container's, is a script that starts the real one. */
static const char *nvcc_on_path(const char *search_path)
{
    enum {
        LARGEST_WRAPPER = 4096
    };
    const char *nvcc = disk_real_path(disk_find_program("nvcc", search_path));
    const char *script = identity_of(nvcc).size < LARGEST_WRAPPER ? disk_read(nvcc, NULL) : NULL;
    string_list words = text_words(text_after(script, "\nexec "), " \"'\n");
    return text_matches(list_first(&words), "/*/nvcc") ? disk_real_path(words.items[0]) : nvcc;
}

static void add_named_toolkits(struct trace *trace, const variable_list *variables,
                               struct map *seen)
{
    static const char *const names[] = {"CUDA_HOME", "CUDA_PATH", "PATH"};
    array_each (name, names) {
        const char *value = variables_get(variables, *name);
        if (!value || !map_add(seen, text_format("%s=%s", *name, value)))
            continue;
        if (text_equal(*name, "PATH"))
            value = path_parent(path_parent(nvcc_on_path(value)));
        add_toolkit(trace, value, *name);
    }
}

void toolkits_gather(struct trace *trace)
{
    struct map seen = {0};
    add_named_toolkits(trace, &trace->run.environment, &seen);
    list_each (process, &trace->processes)
        add_named_toolkits(trace, &process->environment, &seen);
    add_toolkit(trace, "/usr/local/cuda", "/usr/local/cuda");
    string_list roots = inventory_expand(trace, "/", "usr/local/cuda?* opt/cuda*");
    list_each (root, &roots)
        add_toolkit(trace, root, NULL);
}

/* A distribution's own toolkit is spread over /usr, among files that are no part of it. */
struct toolkit *toolkit_holding(struct trace *trace, const char *path)
{
    const char *root = path_parent(path);
    for (int depth = 0; depth < DEEPEST_LIBRARY; depth++) {
        root = folder_above(root);
        struct toolkit *toolkit = text_equal(root, "/usr") ? NULL : toolkit_at(trace, root);
        if (toolkit)
            return toolkit;
    }
    return NULL;
}

struct package *toolkit_package(struct trace *trace, const struct toolkit *toolkit)
{
    struct package *package = trace_add_package(trace, toolkit->root, "cuda-toolkit");
    package->installer = INSTALLER_TOOLKIT;
    package->version = toolkit->version;
    package->root = toolkit->root;
    return package;
}
