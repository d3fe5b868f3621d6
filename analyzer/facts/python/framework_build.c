#include "facts/python/framework_build.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/inventory.h"
#include "graph/graph.h"
#include "knowledge/frameworks.h"
#include "os/disk.h"

static const char *source_of(const struct framework *framework, const char *name)
{
    return disk_read(path_join(framework->directory, name), NULL);
}

/* What is assigned to a name at the top level of a generated module, with or without a type. */
static const char *assigned(const char *source, const char *name)
{
    string_list lines = text_lines(source);
    const char *patterns = text_format("%1$s=* %1$s:*=* %1$s[[:space:]]*=*", name);
    list_each (line, &lines)
        if (text_matches_any(line, patterns))
            return text_trim(text_after(line, "="));
    return NULL;
}

/* What follows a quoted key in a dictionary, or in a list of pairs. */
static const char *keyed(const char *source, const char *key)
{
    const char *rest = text_or(text_after(source, text_format("'%s'", key)),
                               text_after(source, text_format("\"%s\"", key)));
    return rest ? rest + strspn(rest, ":, ") : NULL;
}

/* NULL unless `literal` starts with a string that is not empty. */
static const char *string_value(const char *literal)
{
    if (!text_matches(literal, "[\"'][!\"']*"))
        return NULL;
    return text_slice(literal + 1, strcspn(literal + 1, "\"'"));
}

static const char *version_value(const char *literal)
{
    return version_truncate(string_value(literal), 2);
}

static void read_torch(struct trace *trace, struct framework *torch)
{
    (void)trace;
    const char *source = source_of(torch, "version.py");
    const char *cuda = assigned(source, "cuda");
    torch->version = string_value(assigned(source, "__version__"));
    torch->built_for_cuda = version_value(cuda);
    torch->built_for_rocm = version_value(assigned(source, "hip"));
    torch->cpu_only = text_starts_with(cuda, "None") && !torch->built_for_rocm &&
                      !string_value(assigned(source, "xpu"));
}

static void read_tensorflow(struct trace *trace, struct framework *tensorflow)
{
    (void)trace;
    const char *source = source_of(tensorflow, "python/platform/build_info.py");
    tensorflow->cpu_only = text_starts_with(keyed(source, "is_cuda_build"), "False") &&
                           !text_starts_with(keyed(source, "is_rocm_build"), "True");
    if (!tensorflow->cpu_only)
        tensorflow->built_for_cuda = version_value(keyed(source, "cuda_version"));
}

/* Support for a device is a plugin beside it or, before 0.4.30, a build of jaxlib. */
static void read_jax(struct trace *trace, struct framework *jax)
{
    const char *source = source_of(jax, "version.py");
    jax->version = text_or(string_value(assigned(source, "_release_version")),
                           string_value(assigned(source, "_version")));
    const struct environment *environment = trace_environment(trace, jax->environment);
    string_list sites = {0};
    list_push(&sites, path_parent(jax->directory));
    list_each (site, &environment->site_packages)
        strings_push_unique(&sites, site);
    strings_push_unique(&sites, environment->user_site);

    bool has_jaxlib = false, has_device = false;
    list_each (site, &sites) {
        string_list builds = inventory_expand(
            trace, site, "jax_cuda[0-9]*_plugin jax_plugins/xla_cuda[0-9]* jaxlib-*+cuda[0-9]*");
        const char *cuda = text_after(path_name(list_first(&builds)), "cuda");
        jax->built_for_cuda = text_or(jax->built_for_cuda, version_truncate(cuda, 1));
        has_jaxlib |= disk_is_directory(path_join(site, "jaxlib"));
        has_device |=
            inventory_expand(trace, site, "jax_plugins/* libtpu jaxlib/cuda/*.so jaxlib/rocm/*.so")
                .count > 0;
    }
    jax->cpu_only = has_jaxlib && !has_device && !jax->built_for_cuda;
}

/* The CPU and GPU wheels share their folder, so one may leave its providers in the other. */
static void read_onnxruntime(struct trace *trace, struct framework *onnxruntime)
{
    const char *source = source_of(onnxruntime, "capi/build_and_package_info.py");
    onnxruntime->version =
        string_value(assigned(source_of(onnxruntime, "__init__.py"), "__version__"));
    onnxruntime->built_for_cuda = version_value(assigned(source, "cuda_version"));
    onnxruntime->built_for_rocm = version_value(assigned(source, "rocm_version"));
    string_list providers =
        inventory_expand(trace, onnxruntime->directory, "capi/libonnxruntime_providers_[!s]*.so");
    bool is_built = inventory_expand(trace, onnxruntime->directory, "capi/*.so").count > 0;
    const struct package *owner = trace_package(trace, onnxruntime->package);
    bool is_over_gpu_wheel = package_is_wheel(owner) &&
                             graph_package(owner->seen_from, "onnxruntime-gpu") &&
                             graph_module_owner(owner->seen_from, "onnxruntime") ==
                                 graph_package(owner->seen_from, "onnxruntime");
    if (is_over_gpu_wheel)
        onnxruntime->built_for_cuda = NULL;
    bool is_cpu_wheel =
        is_over_gpu_wheel ||
        (text_equal(string_value(assigned(source, "package_name")), "onnxruntime") &&
         !package_is_conda(owner));
    onnxruntime->cpu_only = !onnxruntime->built_for_cuda && !onnxruntime->built_for_rocm &&
                            (is_cpu_wheel || (is_built && !providers.count));
}

static void read_cupy(struct trace *trace, struct framework *cupy)
{
    (void)trace;
    cupy->version = string_value(assigned(source_of(cupy, "_version.py"), "__version__"));
    cupy->built_for_cuda = version_value(keyed(source_of(cupy, ".data/_wheel.json"), "cuda"));
}

static void read_paddle(struct trace *trace, struct framework *paddle)
{
    (void)trace;
    const char *source = source_of(paddle, "version/__init__.py");
    paddle->version = string_value(assigned(source, "full_version"));
    paddle->built_for_cuda = version_value(assigned(source, "cuda_version"));
}

/* One without a reader is known by its package's version and build string. */
static const struct {
    const char *name;
    void (*read)(struct trace *trace, struct framework *framework);
} frameworks[] = {
    {"torch", read_torch}, {"tensorflow", read_tensorflow},   {"jax", read_jax},
    {"cupy", read_cupy},   {"onnxruntime", read_onnxruntime}, {"paddle", read_paddle},
};

string_list framework_names(void)
{
    string_list names = {0};
    framework_kind_each (kind)
        list_push(&names, kind->name);
    return names;
}

/* conda-forge's build strings begin with the CUDA release: cuda118, cuda126. */
static const char *cuda_in_build_string(const char *build)
{
    if (!text_matches(build, "cuda[1-9][0-9][0-9]*"))
        return NULL;
    const char *digits = build + strlen("cuda");
    return text_format("%.2s.%c", digits, digits[2]);
}

void framework_describe_build(struct trace *trace, struct framework *framework)
{
    array_each (row, frameworks)
        if (text_equal(row->name, framework->name))
            row->read(trace, framework);
    const struct package *owner = trace_package(trace, framework->package);
    if (!owner)
        return;
    framework->version = text_or(framework->version, owner->version);
    if (!framework->built_for_cuda && !framework->cpu_only)
        framework->built_for_cuda = cuda_in_build_string(owner->build);
}
