#include "rules/packages/extension.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "fix/installer.h"
#include "fix/releases.h"
#include "formats/requirement.h"
#include "knowledge/components.h"
#include "rules/packages/python_words.h"

/* Beside torch's companions, by their name on PyPI. */
#define ON_CONDA_FORGE "xformers flash-attn detectron2 pytorch3d mmcv"

/* The builds of an extension that go with this build of conda's torch. */
static const char *conda_builds_for(const struct pairing *pairing)
{
    const char *cuda = version_truncate(pairing->torch->built_for_cuda, 2);
    if (text_equal(pairing->torch_package->channel, "pytorch"))
        return cuda ? text_format("*cu%s", text_replace(cuda, ".", "")) : "*cpu";
    return cuda ? text_format("cuda*%s*", text_replace(cuda, ".", "")) : "cpu*";
}

static bool is_companion(const struct pairing *pairing)
{
    return releases_companion(pairing->extension->name, pairing->torch->version) != NULL;
}

static bool install_from_conda(const struct pairing *pairing, struct finding *finding)
{
    const struct package *package = pairing->package;
    const char *name = package ? package_name_normalize(package->name) : pairing->extension->name;
    if (!is_companion(pairing) && !package_is_conda(package) &&
        !text_matches_any(name, ON_CONDA_FORGE))
        return false;
    if (package_is_wheel(package) && !fix_uninstall(pairing->trace, finding, package))
        return false;
    struct target target = target_of(pairing->trace, pairing->torch_package);
    string_list words = {0};
    /* conda still counts the copy that pip overwrote as installed. */
    const struct package *replaced =
        package ? trace_package(pairing->trace, package->installed_over) : NULL;
    if (replaced && !torch_requirement_against(replaced, pairing->torch->version)) {
        list_push(&words, package_pin(replaced));
        return target_install(finding, &target, INSTALL_AGAIN | INSTALL_ALONE, &words);
    }
    const char *usual = releases_companion(pairing->extension->name, pairing->torch->version);
    list_push(&words, text_format("%s=%s=%s", package_is_conda(package) ? package->name : name,
                                  text_or(version_truncate(usual, 2), "*"),
                                  usual ? conda_builds_for(pairing) : "*"));
    list_push(&words, package_pin(pairing->torch_package));
    return target_install(finding, &target, 0, &words);
}

/* "cu118" or "cpu" for a torch from PyTorch's own index that PyPI has no equal of; else NULL. */
static const char *index_flavor(const struct pairing *pairing)
{
    const char *flavor = text_after(pairing->torch_package->version, "+");
    const char *pypi_cuda = releases_pypi_cuda(pairing->trace, pairing->torch->version);
    if (!flavor && pairing->torch->cpu_only && pypi_cuda)
        return "cpu";
    return pypi_cuda && text_equal(pypi_cuda, pairing->torch->built_for_cuda) ? NULL : flavor;
}

static bool install_wheel(const struct pairing *pairing, struct finding *finding)
{
    const struct package *package = pairing->package;
    const char *flavor = index_flavor(pairing);
    const char *release =
        text_or(text_before(pairing->torch_package->version, "+"), pairing->torch_package->version);
    /* Nightly and home-made builds have no match on an index. */
    if (!release || text_matches(release, "*[a-z]*") || pairing->torch_package->editable ||
        (flavor && !text_matches_any(flavor, "cpu cu[0-9][0-9][0-9] rocm*")))
        return false;
    /* The new copy must go where the old one is, or the old one could still come first. */
    struct target target =
        target_of(pairing->trace, package_is_wheel(package) ? package : pairing->torch_package);
    string_list words = {0};
    if (is_companion(pairing) && target.installer != INSTALLER_UNKNOWN) {
        if (package_is_conda(package))
            fix_uninstall(pairing->trace, finding, package);
        const char *name = pairing->extension->name;
        list_push(&words, text_format("%s==%s", name, releases_companion(name, release)));
        if (flavor)
            words_add_torch_index(&words, flavor);
        return target_install(finding, &target, INSTALL_AGAIN | INSTALL_ALONE, &words);
    }
    /* Where releases name their torch, the resolver can find the one for this torch. */
    if (flavor || !package_is_wheel(package) || package->source_url || target.folder ||
        !torch_requirement_against(package, release))
        return false;
    list_push(&words, "--only-binary");
    list_push(&words, package->name);
    list_push(&words, package->name);
    list_push(&words, text_format("torch==%s", release));
    return target_install(finding, &target, 0, &words);
}

static const char *rebuild_advice(const struct pairing *pairing)
{
    const struct package *package = pairing->package;
    const char *location = pairing->extension->location;
    const char *torch =
        text_format("%s, %s", framework_label(pairing->torch), framework_flavor(pairing->torch));
    if (text_contains(location, "/torch_extensions/"))
        return text_format("Delete %s, so that it is compiled afresh.",
                           escape_for_shell(path_parent(location)));
    if (!package || package->editable || text_matches_any(package->source_url, "file:* git+*"))
        return text_format("Delete its build folder, then compile %s again with this Python, "
                           "against %s.",
                           pairing->extension->name, torch);
    return text_format("Install a build of %s for %s, or compile it here: pip install "
                       "--force-reinstall --no-deps --no-cache-dir --no-build-isolation "
                       "--no-binary %s %s.",
                       package->name, torch, escape_for_shell(package->name),
                       escape_for_shell(package->name));
}

bool fix_extension(const struct pairing *pairing, struct finding *finding)
{
    bool is_installed = pairing->package && !pairing->package->editable;
    if (is_installed && package_is_conda(pairing->torch_package) &&
        install_from_conda(pairing, finding))
        return true;
    if (is_installed && package_is_wheel(pairing->torch_package) && install_wheel(pairing, finding))
        return true;
    finding->advice = rebuild_advice(pairing);
    return false;
}
