#include "rules/packages/python_words.h"

#include "base/text.h"
#include "base/version.h"

const char *framework_label(const struct framework *framework)
{
    const char *version = version_truncate(framework->version, 3);
    return version ? text_format("%s %s", framework->name, version) : framework->name;
}

const char *framework_flavor(const struct framework *framework)
{
    if (framework->built_for_cuda)
        return text_format("a CUDA %s build", framework->built_for_cuda);
    if (framework->built_for_rocm)
        return "a ROCm build";
    return framework->cpu_only ? "a CPU build" : "a build of unknown kind";
}

const char *package_installer_name(const struct package *package)
{
    if (package_is_conda(package) || package_is_wheel(package))
        return enum_name(&installer_names, package->installer);
    return "the system's package manager";
}

bool package_is_conda(const struct package *package)
{
    return package && package->installer == INSTALLER_CONDA;
}

bool package_is_wheel(const struct package *package)
{
    return package && (package->installer == INSTALLER_PIP || package->installer == INSTALLER_UV);
}
