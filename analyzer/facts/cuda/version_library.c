/* A library's bytes often give only part of its version, or none. The labels around it give more,
 * and count only where they agree with what the bytes do say. */
#include "facts/cuda/version_library.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/cuda/version_binary.h"
#include "facts/cuda/version_header.h"
#include "facts/inventory.h"
#include "formats/json_text.h"
#include "knowledge/components.h"

enum {
    LOWEST_DRIVER_BRANCH = 100
};

/* These count their files, and their sonames, apart from their releases. */
static bool has_own_numbering(const struct file *file)
{
    return text_matches_any(component_family(file->component), "cupti nvToolsExt nvvm cufile");
}

static const char *from_file_name(struct trace *trace, const struct file *file)
{
    (void)trace;
    const char *version = library_name_version(file->path);
    if (component_kind(file->component) == COMPONENT_DRIVER)
        return version_part(version, 0) >= LOWEST_DRIVER_BRANCH ? version : NULL;
    bool is_release = version_part(version, 2) >= 0 && !has_own_numbering(file);
    return is_release ? version_truncate(version, 4) : NULL;
}

static const char *from_package(struct trace *trace, const struct file *file)
{
    const struct package *owner = trace_package(trace, file->package);
    if (!owner || !component_is_packaged_as(file->component, owner->name))
        return NULL;
    /* Without Debian's epoch and revision, or a wheel's ".post1". */
    return version_truncate(text_or(text_after(owner->version, ":"), owner->version), 4);
}

/* A part that does not tell its version has a sibling that does. A label that is wrong about the
 * sibling is left over from another release. */
static const char *unless_stale(struct trace *trace, const struct file *file, const char *label)
{
    const char *family = component_family(file->component);
    const char *sibling = text_equal(family, "cudnn")    ? "cudnn_graph"
                          : text_equal(family, "cublas") ? "cublasLt"
                                                         : NULL;
    if (!label || !sibling)
        return label;
    const char *pattern = text_format("lib%s.so.%ld", sibling, version_part(label, 0));
    string_list paths = inventory_expand(trace, path_parent(file->path), pattern);
    const char *actual = paths.count ? binary_version_at(paths.items[0], sibling) : NULL;
    return !actual || version_has_prefix(label, actual) ? label : NULL;
}

/* Its keys are NVIDIA's package names, with underscores. */
static const char *from_manifest(struct trace *trace, const struct file *file)
{
    if (!file->toolkit)
        return NULL;
    json_t *manifest = json_text_read(path_join(file->toolkit, "version.json")), *entry;
    const char *name, *version = NULL;
    json_object_foreach (manifest, name, entry)
        if (component_is_packaged_as(file->component, name))
            version = json_text_member(entry, "version");
    json_decref(manifest);
    return unless_stale(trace, file, version);
}

/* /usr/include and a conda environment's describe whatever was installed last. */
static const char *from_header(struct trace *trace, const struct file *file)
{
    const struct package *owner = trace_package(trace, file->package);
    if (owner && owner->installer != INSTALLER_TOOLKIT)
        return NULL;
    const char *root = path_parent(path_parent(file->path));
    return file->environment ? NULL
                             : unless_stale(trace, file, header_version(root, file->component));
}

/* Most sonames keep an old minor: libcudart.so.11.0 is any 11, libnvrtc.so.11.2 any from 11.2. */
static const char *from_soname(struct trace *trace, const struct file *file)
{
    (void)trace;
    const char *version = library_name_version(file->soname);
    bool is_exact =
        text_matches_any(file->component, "nvrtc-builtins* cupti") ||
        (text_matches_any(file->component, "cudart nvrtc") && version_part(version, 0) < 11);
    return is_exact && version_part(version, 1) >= 0 ? version : NULL;
}

static const struct {
    const char *source;
    const char *(*read)(struct trace *trace, const struct file *file);
    bool survives_overwrite;
} labels[] = {
    {"file name", from_file_name, false},   {"package", from_package, false},
    {"version.json", from_manifest, false}, {"header", from_header, false},
    {"soname", from_soname, true},
};

static bool agrees(const struct file *file, const char *label, const char *from_bytes)
{
    if (from_bytes)
        return version_has_prefix(label, from_bytes);
    long major = version_part(library_name_version(file->soname), 0);
    return major < 0 || has_own_numbering(file) || major == version_part(label, 0) ||
           component_kind(file->component) == COMPONENT_DRIVER;
}

static void describe_component(struct trace *trace, struct file *file, const struct elf_file *elf)
{
    const char *from_bytes = binary_version(elf, file->component);
    array_each (label, labels) {
        if (file_is_altered(file) && !label->survives_overwrite)
            continue;
        const char *version = label->read(trace, file);
        if (version && agrees(file, version, from_bytes)) {
            file->version = version;
            file->version_source = label->source;
            return;
        }
    }
    file->version = from_bytes;
    file->version_source = from_bytes ? "binary" : NULL;
}

/* The newest GLIBCXX that it defines, which is what its users ask for. */
static void describe_libstdcxx(struct file *file, const struct elf_file *elf)
{
    const elf_version_list *versions = elf_defined_versions(elf);
    list_each (defined, versions) {
        const char *version = version_truncate(text_after(defined->name, "GLIBCXX_"), 3);
        if (version && (!file->version || version_compare(version, file->version) > 0)) {
            file->version = version;
            file->version_source = "binary";
        }
    }
}

static void describe_framework(struct trace *trace, struct file *file, const char *framework)
{
    const struct package *owner = trace_package(trace, file->package);
    const char *own_packages = text_format("%1$s* lib%1$s* py%1$s*", framework);
    if (owner && !file_is_altered(file) &&
        text_matches_any(package_name_normalize(owner->name), own_packages)) {
        file->version = owner->version;
        file->version_source = owner->version ? "package" : NULL;
    }
}

void version_describe(struct trace *trace, struct file *file, const struct elf_file *elf)
{
    const char *name = text_or(file->soname, file->path), *framework = library_framework(name);
    if (file->component)
        describe_component(trace, file, elf);
    else if (framework)
        describe_framework(trace, file, framework);
    else if (text_equal(library_stem(name), "libstdc++"))
        describe_libstdcxx(file, elf);
}
