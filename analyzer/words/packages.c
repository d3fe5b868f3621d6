#include "words/packages.h"

#include "base/text.h"
#include "base/version.h"
#include "formats/requirements/pep440.h"
#include "words/owners.h"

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
    return package->installer == INSTALLER_TOOLKIT
               ? NULL
               : enum_name(&installer_names, package->installer);
}

const char *package_label(const struct package *package)
{
    return package->version ? text_format("%s %s", package->name, pep440_public(package->version))
                            : package->name;
}

const char *need_wording(const struct need *need)
{
    if (text_matches(need->versions, ">=*") && !text_contains(need->versions, ","))
        return text_format("%s or later", need->versions + 2);
    string_list clauses = text_words(need->versions, ",");
    if (clauses.count == 2 && *clauses.items[0] == '<' && *clauses.items[1] == '>')
        return text_equal(clauses.items[0] + 1, clauses.items[1] + 1)
                   ? clauses.items[0] + 2
                   : text_format("%s,%s", clauses.items[1], clauses.items[0]);
    return text_or(need_pin(need), need->versions);
}

const char *need_sentence(const struct need *need)
{
    const char *declarer = package_label(need->declarer);
    if (!need->installed)
        return text_format("%s needs %s, which is not installed.", declarer, need->name);
    const char *have = text_or(need->installed->version, "another");
    if (need->state == NEED_EXCLUDED && need->build)
        return text_format("%s needs a %s build of %s, and you have %s.", declarer, need->build,
                           need->name, text_or(need->installed->build, have));
    return text_format("%s needs %s %s, and you have %s.", declarer, need->name, need_wording(need),
                       need->state == NEED_EXCLUDED ? have : pep440_public(have));
}

const char *need_in_full(const struct need *need)
{
    bool is_absent = need->state == NEED_ABSENT || text_starts_with(need->name, "nvidia-");
    return text_format("%s requires %s, %s.", words_package(need->declarer), need->word,
                       need->installed
                           ? text_format("but %s is installed", words_package(need->installed))
                       : is_absent ? "which is not installed"
                                   : "which should have it");
}

const char *framework_build_words(const struct framework *framework)
{
    if (framework->built_for_cuda)
        return text_format("built for CUDA %s", framework->built_for_cuda);
    if (framework->built_for_rocm)
        return text_format("built for ROCm %s", framework->built_for_rocm);
    return framework->cpu_only ? "a CPU build" : NULL;
}
