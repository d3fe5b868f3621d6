#include "rules/library/words.h"

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"
#include "rules/packages/python_words.h"

const char *words_file(const struct trace *trace, const char *path)
{
    const struct file *file = trace_file(trace, path);
    const char *name = path_name(path);
    if (!text_starts_with(name, "lib"))
        return text_or(text_after(path, "-packages/"), text_or(name, "the program"));
    return file && text_starts_with(name, file->soname) ? file->soname : name;
}

const char *words_library(const struct trace *trace, const char *path)
{
    const struct file *file = trace_file(trace, path);
    if (file && file->component && file->version)
        return text_format("%s %s", component_title(file->component), file->version);
    return words_file(trace, path);
}

const char *words_package(const struct package *package)
{
    static const char *const owners[] = {
        [INSTALLER_UNKNOWN] = "",           [INSTALLER_CONDA] = "conda's ",
        [INSTALLER_PIP] = "pip's ",         [INSTALLER_UV] = "uv's ",
        [INSTALLER_DPKG] = "the system's ", [INSTALLER_RPM] = "the system's ",
        [INSTALLER_TOOLKIT] = "",
    };
    return text_trim(text_format("%s%s %s", owners[package->installer], package->name,
                                 text_or(package->version, "")));
}

const char *words_user(const struct trace *trace, const char *path)
{
    const struct package *package = graph_path_owner(trace, path);
    return package ? package_label(package) : words_file(trace, path);
}

const char *words_owner(const struct trace *trace, const char *path)
{
    const struct package *package = trace_owner(trace, path);
    return package ? words_package(package) : words_file(trace, path);
}

const char *words_source(const struct trace *trace, enum found_by rule, const char *tag_owner)
{
    static const char *const sources[] = {
        [FOUND_BY_UNKNOWN] = "a search that was not seen",
        [FOUND_BY_RPATH] = "an RPATH",
        [FOUND_BY_LD_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [FOUND_BY_RUNPATH] = "a RUNPATH",
        [FOUND_BY_LD_SO_CACHE] = "ld.so.cache",
        [FOUND_BY_DEFAULT_PATH] = "the loader's default folders",
        [FOUND_BY_PATH] = "its full path",
        [FOUND_BY_LD_PRELOAD] = "LD_PRELOAD",
    };
    if (!tag_owner)
        return sources[rule];
    return text_format("the %s of %s", rule == FOUND_BY_RPATH ? "RPATH" : "RUNPATH",
                       words_file(trace, tag_owner));
}

int files_compare_versions(const struct file *left, const struct file *right)
{
    if (!left || !right)
        return 0;
    int parts = 0;
    while (version_part(left->version, parts) >= 0 && version_part(right->version, parts) >= 0)
        parts++;
    return parts ? version_compare(version_truncate(left->version, parts),
                                   version_truncate(right->version, parts))
                 : 0;
}
