#include "fix/torch.h"

#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "fix/installer.h"
#include "fix/releases.h"
#include "formats/requirement.h"
#include "knowledge/components.h"
#include "rules/packages/python_words.h"

/* With no driver to go by: most machines can run it, and it knows the newest GPUs too. */
#define ASSUMED_CUDA "12.9"

/* "124" for CUDA 12.4, as wheels and conda builds spell it. */
static const char *cuda_digits(const char *cuda)
{
    return text_replace(text_or(version_truncate(cuda, 2), ""), ".", "");
}

/* torchvision and torchaudio, where they are installed in the same environment as torch. */
static package_list companions_of(const struct trace *trace, const struct package *torch)
{
    package_list companions = {0};
    list_each (package, &trace->packages)
        if (releases_companion(package->name, torch->version) &&
            (text_equal(package->root, torch->root) ||
             (torch->environment && text_equal(package->environment, torch->environment))))
            list_push(&companions, package);
    return companions;
}

/* The wheels of two CUDA majors share folders, and would overwrite each other. */
static void uninstall_cuda_wheels(struct finding *finding, const struct target *target,
                                  const struct package *torch, long old_major)
{
    string_list names = {0};
    list_each (package, &target->trace->packages) {
        const char *name = package_name_normalize(package->name);
        if (text_equal(package->root, torch->root) && package_requires(torch, name) &&
            text_matches(name, text_format("nvidia-*-cu%ld", old_major)))
            list_push(&names, name);
    }
    if (names.count)
        target_uninstall(finding, target, &names);
}

static bool replace_wheels(struct finding *finding, const struct target *target,
                           const struct framework *torch, struct torch_build build)
{
    const struct package *package = trace_package(target->trace, torch->package);
    const char *flavor = text_format("cu%s", cuda_digits(build.cuda));
    string_list words = {0};
    list_push(&words, text_format("torch==%s", build.version));
    package_list companions = companions_of(target->trace, package);
    list_each (companion, &companions)
        strings_push_unique(&words,
                            text_format("%s==%s", companion->name,
                                        releases_companion(companion->name, build.version)));
    if (!build.on_pypi)
        words_add_torch_index(&words, flavor);
    /* Any flavor satisfies a version, and forcing the dependencies too would upgrade them all. */
    if (version_compare(build.version, torch->version) == 0 &&
        !target_install(finding, target, INSTALL_AGAIN | INSTALL_ALONE, &words))
        return false;
    long old_major = version_part(torch->built_for_cuda, 0);
    if (old_major > 0 && old_major != version_part(build.cuda, 0))
        uninstall_cuda_wheels(finding, target, package, old_major);
    return target_install(finding, target, 0, &words);
}

static bool replace_conda_packages(struct finding *finding, struct target target,
                                   const struct package *torch, struct torch_build build)
{
    string_list words = {0};
    /* The solver knows which builds there are, and needs only a limit that suits the machine. */
    const char *builds = "cuda*";
    if (text_equal(target.channel, "pytorch")) {
        builds = "*_cu*";
        list_push(&words, text_format("pytorch-cuda=%s", build.cuda));
    } else {
        target.channel = NULL;
        if (target.trace->gpus.count || releases_driver_cuda_major(target.trace))
            list_push(&words, text_format("cuda-version<%ld", version_part(build.cuda, 0) + 1));
    }
    string_list cpu_pins = {0};
    list_each (package, &target.trace->packages)
        if (text_equal(package->root, torch->root) &&
            text_matches_any(package->name, CONDA_CPU_PINS))
            list_push(&cpu_pins, package->name);
    if (cpu_pins.count)
        target_uninstall(finding, &target, &cpu_pins);
    list_push(&words,
              text_format("%s=%s=%s", torch->name, version_truncate(build.version, 2), builds));
    package_list companions = companions_of(target.trace, torch);
    list_each (companion, &companions)
        if (companion->installer == INSTALLER_CONDA)
            list_push(&words, text_format("%s=*=%s", companion->name, builds));
    target.assumed_cuda = ASSUMED_CUDA;
    return target_install(finding, &target, 0, &words);
}

static bool is_installed(const struct framework *torch, struct torch_build build)
{
    return version_compare(torch->version, build.version) == 0 &&
           text_equal(version_truncate(torch->built_for_cuda, 2), build.cuda);
}

bool fix_replace_torch(const struct trace *trace, struct finding *finding,
                       const struct framework *torch)
{
    const struct package *package = trace_package(trace, torch->package);
    struct target target = target_of(trace, package);
    struct torch_build same = releases_suitable_build_of(trace, torch->version);
    struct torch_build build = target.installer == INSTALLER_CONDA && same.version
                                   ? same
                                   : releases_suitable_torch(trace, torch->version);
    if (!build.version || is_installed(torch, build)) {
        finding->advice = text_or(finding->advice, "No other release of torch is known to suit "
                                                   "this driver and GPU.");
        return false;
    }
    bool replaced = package && !package->editable &&
                    (target.installer == INSTALLER_CONDA
                         ? replace_conda_packages(finding, target, package, build)
                         : replace_wheels(finding, &target, torch, build));
    if (!replaced && !finding->advice)
        finding->advice = text_format("Install torch %s for CUDA %s.", build.version, build.cuda);
    if (replaced && version_compare(build.version, torch->version) != 0 && !finding->advice)
        finding->advice = text_format(
            "This moves to torch %s for CUDA %s, so other compiled extensions must follow.%s",
            build.version, build.cuda,
            same.version ? text_format(" To keep %s, use its cu%s build from PyTorch's index.",
                                       same.version, cuda_digits(same.cuda))
                         : "");
    return replaced;
}

bool fix_matching_libtorch(const struct trace *trace, struct finding *finding,
                           const struct package *torch)
{
    if (!package_is_conda(torch) || !torch->version)
        return fix_reinstall(trace, finding, torch);
    struct target target = target_of(trace, torch);
    string_list words = {0};
    list_push(&words, package_pin(torch));
    list_push(&words, text_format("libtorch=%s", torch->version));
    return target_install(finding, &target, 0, &words);
}
