#include "facts/python/frameworks.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/inventory.h"
#include "facts/packages/conda.h"
#include "facts/packages/owner.h"
#include "facts/packages/site.h"
#include "facts/python/environments.h"
#include "facts/python/framework_build.h"
#include "knowledge/components.h"
#include "os/disk.h"

/* Packages worth knowing of in an environment that was only activated. */
static const char related_packages[] =
    "nvidia-* cuda* cudnn* nccl cutensor* cusparselt libcublas* libcud* libcufft* libcufile* "
    "libcurand* libcus* libnv* libnpp* tensorrt* cpuonly pytorch* torch* libtorch triton "
    "tensorflow* jax jaxlib jax-cuda* onnxruntime* cupy*";

struct evidence {
    string_list framework_names;
    struct map linked_under; /* folders with a loaded file that is or needs CUDA or a framework */
};

static bool is_gpu_library(const char *name)
{
    return library_component(name) || library_framework(name);
}

static bool is_linked_to_gpu(const struct file *file)
{
    list_each (needed, &file->needed)
        if (is_gpu_library(needed))
            return true;
    return file->static_cudart || is_gpu_library(file->path);
}

static void mark_upwards(struct map *marked, const char *path)
{
    while (path && map_add(marked, path))
        path = folder_above(path);
}

static struct evidence evidence_of(const struct trace *trace)
{
    struct evidence evidence = {.framework_names = framework_names()};
    struct map seen = {0};
    list_each (load, &trace->loads) {
        const struct file *file = trace_file(trace, load->path);
        if (file && map_add(&seen, file->path) && is_linked_to_gpu(file)) {
            mark_upwards(&evidence.linked_under, file->path);
            mark_upwards(&evidence.linked_under, load->opened);
        }
    }
    return evidence;
}

static struct framework *add_framework(struct trace *trace, const struct environment *environment,
                                       const char *folder, const char *name)
{
    const char *start = text_format("%s/%s/__init__.py", folder, name);
    const char *directory = disk_is_file(start) ? disk_real_path(path_parent(start)) : NULL;
    if (!directory)
        return NULL;
    list_each (known, &trace->frameworks)
        if (text_equal(known->directory, directory) && known->environment == environment->prefix)
            return known;
    struct framework *framework = NEW(struct framework);
    *framework = (struct framework){
        .name = name,
        .directory = directory,
        .environment = environment->prefix,
        .place = environment_place_of(environment, disk_real_path(folder)),
        .package = owner_record_of(trace, start),
    };
    list_push(&trace->frameworks, framework);
    framework_describe_build(trace, framework);
    return framework;
}

static void add_frameworks_in(struct trace *trace, const struct environment *environment,
                              const char *folder, const struct evidence *evidence, struct map *seen)
{
    if (map_add(seen, text_format("%s\n%s", environment->prefix, folder)))
        list_each (name, &evidence->framework_names)
            add_framework(trace, environment, folder, name);
}

/* All of NVIDIA's wheels share the module nvidia, so none is its owner. */
static void describe_module(struct trace *trace, const struct environment *environment,
                            struct python_module *module, const struct evidence *evidence)
{
    bool is_package = text_ends_with(module->file, "/__init__.py");
    const char *location = is_package ? path_parent(module->file) : module->file;
    if (is_package && strings_contain(&evidence->framework_names, module->name)) {
        struct framework *framework =
            add_framework(trace, environment, path_parent(location), module->name);
        if (framework) {
            framework->imported = true;
            module->package = framework->package;
        }
    } else if (map_has(&evidence->linked_under, location) && !text_equal(module->name, "nvidia")) {
        module->package = owner_record_of(trace, module->file);
    }
}

static void add_interpreter(struct trace *trace, const struct python *python,
                            const struct evidence *evidence, struct map *seen)
{
    const struct environment *environment = trace_environment(trace, python->environment);
    if (!environment)
        return;
    const char *directory = trace_process(trace, python->process)->directory;
    list_each (entry, &python->search_path)
        add_frameworks_in(trace, environment, path_join(directory, entry), evidence, seen);
    list_each (module, &python->modules)
        describe_module(trace, environment, module, evidence);
}

static void add_related_packages(struct trace *trace, const struct environment *environment)
{
    if (environment->kind == ENVIRONMENT_CONDA)
        conda_add_packages(trace, environment->prefix, related_packages);
    list_each (site, &environment->site_packages)
        site_add_packages(trace, site, related_packages);
}

void frameworks_gather(struct trace *trace)
{
    struct evidence evidence = evidence_of(trace);
    struct map seen = {0};
    list_each (python, &trace->pythons)
        add_interpreter(trace, python, &evidence, &seen);
    list_each (environment, &trace->environments) {
        bool is_whole = graph_is_whole(environment);
        list_each (folder, is_whole ? &environment->package_folders : &environment->site_packages)
            add_frameworks_in(trace, environment, folder, &evidence, &seen);
        if (!is_whole)
            add_related_packages(trace, environment);
    }
}
