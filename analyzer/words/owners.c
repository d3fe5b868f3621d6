#include "words/owners.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"

#include "knowledge/components.h"
#include "words/packages.h"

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
    const char *installer = package_installer_name(package);
    return text_trim(text_format("%s%s%s %s", text_or(installer, ""), installer ? "'s " : "",
                                 package->name, text_or(package->version, "")));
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

const char *words_installer(const struct trace *trace, const struct file *file)
{
    const struct package *package = trace_package(trace, file->package);
    return text_or(package ? package_installer_name(package) : NULL,
                   enum_name(&origin_names, file->origin));
}

const char *words_origin(const struct trace *trace, const struct file *file)
{
    const struct package *package = trace_package(trace, file->package);
    if (package && package->installer != INSTALLER_TOOLKIT) {
        const char *installer = words_installer(trace, file);
        return text_trim(text_format("%s %s %s", installer, text_or(package->name, ""),
                                     text_or(package->version, "")));
    }
    if (file->toolkit)
        return text_format("toolkit %s", file->toolkit);
    if (file->origin == ORIGIN_SYSTEM)
        return text_format("system %s", path_parent(file->path));
    return path_parent(file->path);
}

const char *words_origin_briefly(const struct trace *trace, const struct file *file)
{
    const char *owner = words_origin(trace, file);
    const char *version = file->version ? text_format(" %s", file->version) : NULL;
    bool repeats = version && text_ends_with(owner, version);
    return repeats ? text_slice(owner, strlen(owner) - strlen(version)) : owner;
}

const char *words_environment(const struct trace *trace, const char *prefix)
{
    const struct environment *environment = trace_environment(trace, prefix);
    if (!environment || !environment->name || environment->kind == ENVIRONMENT_SYSTEM)
        return prefix;
    return text_format("%s \"%s\"", environment->kind == ENVIRONMENT_CONDA ? "conda env" : "venv",
                       environment->name);
}
