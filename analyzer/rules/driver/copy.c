/* The wrong copy of libcuda loaded: the stub, or one that does not go with the kernel module. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "rules/driver/context.h"
#include "words/reasons.h"

static const struct load *load_of(const struct trace *trace, const struct driver *driver)
{
    const struct load *found = NULL;
    list_each (load, &trace->loads)
        if (!load->failed && text_equal(load->path, driver->path) &&
            (!found || load->process == driver->process))
            found = load;
    return found;
}

/* With no better copy in sight, getting a stand-in out of the way is still the first step. */
static void explain_copy(const struct trace *trace, struct finding *finding,
                         const struct driver *driver, bool is_stand_in, const char *advice)
{
    finding_show_init(finding, driver);
    finding_costs_gpu(finding, driver_was_wanted(driver));
    if (driver->better_copy)
        finding_because(finding, "The right one is %s.", driver->better_copy);
    if (is_stand_in)
        finding_concerns(finding, SUBJECT_FILE, driver->path);
    const struct load *load = is_stand_in || driver->better_copy ? load_of(trace, driver) : NULL;
    if (load)
        finding->how = text_format("It was %s.", words_how_found(trace, load));
    if (load && load->own_copy && load->own_copy->resolves) {
        fix_by_replay(trace, &finding->fix, load->own_copy);
        return;
    }
    if (load && is_stand_in)
        fix_drop_folder(trace, &finding->fix, load);
    finding->fix.advice = advice;
}

static void report_stub(const struct trace *trace, finding_list *findings,
                        const struct driver *driver)
{
    struct finding *finding =
        finding_add(findings, FINDING_DRIVER_STUB, HARM_LATENT,
                    "A stub from the CUDA toolkit was loaded in place of the NVIDIA driver.");
    finding_because(finding, "%s is only for building programs, and runs nothing.", driver->path);
    const struct load *load = load_of(trace, driver);
    if (load && text_equal(path_name(load->name), "libcuda.so"))
        finding_evidence(finding, "Opened as libcuda.so, it then answers for libcuda.so.1 too.");
    explain_copy(trace, finding, driver, true,
                 driver->better_copy
                     ? "Keep the stubs folder off the search path, except to link."
                     : "Keep the stubs folder off the search path, except to link. No "
                       "real driver was found here, and a GPU needs one.");
}

static void report_linux_driver_in_wsl(const struct trace *trace, finding_list *findings,
                                       const struct driver *driver)
{
    struct finding *finding =
        finding_add(findings, FINDING_DRIVER_STUB, HARM_LATENT,
                    "A Linux driver was loaded inside WSL, where only the one from Windows works.");
    finding_because(finding, "%s needs a kernel module that WSL does not have.", driver->path);
    explain_copy(
        trace, finding, driver, true,
        "Remove the NVIDIA driver packages from this distribution, and keep only a toolkit.");
}

static bool differs_from_kernel(const struct driver *driver)
{
    return driver->version && driver->kernel_version &&
           version_compare(driver->version, driver->kernel_version) != 0;
}

static bool accepts_kernel(const struct driver *driver)
{
    return strings_contain(&driver->compat_branches, version_truncate(driver->kernel_version, 1)) &&
           version_compare(driver->kernel_version, driver->version) <= 0;
}

/* A result says so; or the versions do, and no result says otherwise. */
static bool clashes_with_kernel(const struct driver *driver)
{
    return optional_is(driver->init_result, RESULT_KERNEL_MISMATCH) ||
           optional_is(driver->init_result, RESULT_COMPAT_UNSUPPORTED) ||
           (differs_from_kernel(driver) && !accepts_kernel(driver));
}

/* The system's own driver also tries forward compatibility, once it is newer than the module. */
static bool acts_as_compat(const struct trace *trace, const struct driver *driver)
{
    bool is_installed =
        trace->gpu_host && strings_contain(&trace->gpu_host->installed_copies, driver->path);
    return driver->kind == DRIVER_COMPAT ||
           (optional_is(driver->init_result, RESULT_COMPAT_UNSUPPORTED) && !is_installed);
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

static void report_compat(const struct trace *trace, finding_list *findings,
                          const struct driver *driver)
{
    struct finding *finding =
        finding_add(findings, FINDING_DRIVER_COMPAT_MISUSED, HARM_LATENT,
                    "cuda-compat%s%s took the place of the NVIDIA driver, and %s.",
                    driver->version ? " " : "", text_or(driver->version, ""), compat_fault(driver));
    finding_because(finding, "%s is meant to run a newer CUDA on an old driver.", driver->path);
    if (driver->compat_branches.count)
        finding_evidence(finding, "It accepts kernel modules of the branches %s.",
                         text_join(&driver->compat_branches, ", "));
    explain_copy(trace, finding, driver, true,
                 "Let the machine's own libcuda load: take this folder off the search path, or "
                 "remove the cuda-compat package.");
}

static void report_mismatch(const struct trace *trace, finding_list *findings,
                            const struct driver *driver)
{
    const char *versions =
        differs_from_kernel(driver)
            ? text_format(": %s against %s", driver->version, driver->kernel_version)
            : "";
    struct finding *finding = finding_add(
        findings, FINDING_DRIVER_KERNEL_MISMATCH, HARM_LATENT,
        "The driver's library and its kernel module are different versions%s.", versions);
    finding_because(finding, "The two must match exactly. The library is %s.", driver->path);
    finding->innocent = "the CUDA runtime and the toolkit";
    explain_copy(trace, finding, driver, false,
                 driver->better_copy
                     ? "Remove the stray copy, and keep to one way of installing drivers."
                     : "If the driver was just upgraded, reboot, or have root reload the "
                       "nvidia modules. Otherwise two installations are mixed: keep one.");
}

void rule_driver_copy(const struct trace *trace, finding_list *findings)
{
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers) {
        if (!driver->path || optional_is(driver->init_result, RESULT_SUCCESS))
            continue;
        if (driver->kind == DRIVER_STUB)
            report_stub(trace, findings, driver);
        else if (driver->version && path_is_inside(driver->better_copy, WSL_FOLDER))
            report_linux_driver_in_wsl(trace, findings, driver);
        else if (clashes_with_kernel(driver) && acts_as_compat(trace, driver))
            report_compat(trace, findings, driver);
        else if (clashes_with_kernel(driver))
            report_mismatch(trace, findings, driver);
    }
}
