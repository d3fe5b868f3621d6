/* The wrong copy of libcuda loaded: the stub, or one that does not go with the kernel module. */
#include "rules/driver/context.h"

static bool differs_from_kernel(const struct driver *driver)
{
    return driver->version && driver->kernel_version &&
           version_compare(driver->version, driver->kernel_version) != 0;
}

/* A result says so; or the versions do, and no result says otherwise. */
static bool clashes_with_kernel(const struct driver *driver)
{
    bool accepts =
        strings_contain(&driver->compat_branches, version_truncate(driver->kernel_version, 1)) &&
        version_compare(driver->kernel_version, driver->version) <= 0;
    return optional_is(driver->init_result, RESULT_KERNEL_MISMATCH) ||
           optional_is(driver->init_result, RESULT_COMPAT_UNSUPPORTED) ||
           (differs_from_kernel(driver) && !accepts);
}

/* The system's own driver also tries forward compatibility, once it is newer than the module. */
static bool acts_as_compat(const struct gpu_host *host, const struct driver *driver)
{
    return driver->kind == DRIVER_COMPAT ||
           (optional_is(driver->init_result, RESULT_COMPAT_UNSUPPORTED) &&
            !(host && strings_contain(&host->installed_copies, driver->path)));
}

static const char *compat_fault(const struct driver *driver)
{
    if (optional_is(driver->init_result, RESULT_COMPAT_UNSUPPORTED))
        return "works only on data-center GPUs";
    if (!differs_from_kernel(driver))
        return "does not go with this machine's kernel module";
    if (version_compare(driver->version, driver->kernel_version) < 0)
        return text_format("is older than this machine's own driver, %s", driver->kernel_version);
    return text_format("does not support this machine's kernel module, %s", driver->kernel_version);
}

/* Adds a finding, and gives its advice, for what is not the machine's driver at all; else NULL. */
static const char *add_stand_in(struct finding *finding, const struct driver *driver,
                                const struct load *load)
{
    if (driver->kind == DRIVER_STUB) {
        finding_add(finding, FINDING_DRIVER_STUB, HARM_LATENT,
                    "A stub from the CUDA toolkit was loaded in place of the NVIDIA driver.");
        finding_because(finding, "%s is only for building programs, and runs nothing.",
                        driver->path);
        if (load && text_equal(path_name(load->name), "libcuda.so"))
            finding_evidence(finding,
                             "Opened as libcuda.so, it then answers for libcuda.so.1 too.");
        return text_format(
            "Keep the stubs folder off the search path, except to link.%s",
            driver->better_copy ? "" : " No real driver was found here, and a GPU needs one.");
    }
    if (driver->version && path_is_inside(driver->better_copy, WSL_FOLDER)) {
        finding_add(finding, FINDING_DRIVER_STUB, HARM_LATENT,
                    "A Linux driver was loaded inside WSL, where only the one from Windows works.");
        finding_because(finding, "%s needs a kernel module that WSL does not have.", driver->path);
        return "Remove the NVIDIA driver packages from this distribution, and keep only a toolkit.";
    }
    if (!clashes_with_kernel(driver) || !acts_as_compat(finding->trace->gpu_host, driver))
        return NULL;
    finding_add(finding, FINDING_DRIVER_COMPAT_MISUSED, HARM_LATENT,
                "cuda-compat%s%s took the place of the NVIDIA driver, and %s.",
                driver->version ? " " : "", text_or(driver->version, ""), compat_fault(driver));
    finding_because(finding, "%s is meant to run a newer CUDA on an old driver.", driver->path);
    if (driver->compat_branches.count)
        finding_evidence(finding, "It accepts kernel modules of the branches %s.",
                         text_join(&driver->compat_branches, ", "));
    return "Let the machine's own libcuda load: take this folder off the search path, or "
           "remove the cuda-compat package.";
}

static const char *add_mismatch(struct finding *finding, const struct driver *driver)
{
    finding_add(finding, FINDING_DRIVER_KERNEL_MISMATCH, HARM_LATENT,
                "The driver's library and its kernel module are different versions%s.",
                differs_from_kernel(driver)
                    ? text_format(": %s against %s", driver->version, driver->kernel_version)
                    : "");
    finding_because(finding, "The two must match exactly. The library is %s.", driver->path);
    finding->innocent = "the CUDA runtime and the toolkit";
    return driver->better_copy ? "Remove the stray copy, and keep to one way of installing drivers."
                               : "If the driver was just upgraded, reboot, or have root reload the "
                                 "nvidia modules. Otherwise two installations are mixed: keep one.";
}

RULE(rule_driver_copy, driver, trace_drivers(trace))
{
    if (!driver->path || optional_is(driver->init_result, RESULT_SUCCESS))
        return;
    load_list loads =
        those_of(each, trace->loads, !each->failed && text_equal(each->path, driver->path));
    const struct load *load =
        last_of(each, loads, each->process == driver->process) ?: list_first(&loads);
    const char *advice = add_stand_in(finding, driver, load);
    bool is_stand_in = advice != NULL;
    if (!is_stand_in && !clashes_with_kernel(driver))
        return;
    if (!is_stand_in)
        advice = add_mismatch(finding, driver);
    finding_faults_driver(finding, driver);
    finding_concerns(finding, SUBJECT_FILE, is_stand_in ? driver->path : NULL);
    if (driver->better_copy)
        finding_because(finding, "The right one is %s.", driver->better_copy);
    bool has_rival = load && (is_stand_in || driver->better_copy);
    if (has_rival)
        finding->how = text_format("It was %s.", words_how_found(trace, load));
    if (has_rival && maybe(load->own_copy, resolves)) {
        fix_by_replay(&finding->fix, load->own_copy);
        return;
    }
    /* With no better copy in sight, getting a stand-in out of the way is still the first step. */
    if (load && is_stand_in)
        fix_drop_folder(&finding->fix, load);
    finding->fix.advice = advice;
}
