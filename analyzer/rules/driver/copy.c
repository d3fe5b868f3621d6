/* The wrong copy of libcuda loaded: the stub, or one that does not go with the kernel module. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "rules/driver/context.h"

static bool has_started(const struct driver *driver)
{
    return optional_is(driver->init_result, RESULT_SUCCESS);
}

static void add_init_result(struct finding *finding, const struct driver *driver)
{
    if (driver->init_result.known)
        finding_because(finding, "cuInit returned %s.",
                        driver_result_text(driver->init_result.value));
}

/* With no better copy in sight, getting this one out of the way is still the first step. */
static void fix_copy(const struct trace *trace, struct finding *finding,
                     const struct driver *driver, const char *advice)
{
    finding_concerns(finding, SUBJECT_FILE, driver->path);
    finding_costs_gpu(finding, driver_was_wanted(driver));
    if (fix_prefer_better_driver(trace, finding, driver))
        return;
    const struct load *load = driver_load(trace, driver);
    if (load)
        fix_drop_folder(trace, &finding->fix, load);
    finding->fix.advice = advice;
}

static void report_stub(const struct trace *trace, finding_list *findings,
                        const struct driver *driver)
{
    struct finding *finding =
        finding_add(findings, FINDING_DRIVER_STUB, HARM_LATENT,
                    "The toolkit's link stub was loaded in place of the NVIDIA driver.");
    finding_because(finding, "%s is only for linking: every call to it returns 34.", driver->path);
    const struct load *load = driver_load(trace, driver);
    if (load && text_equal(path_name(load->name), "libcuda.so"))
        finding_because(finding, "Opened as libcuda.so, it then answers for libcuda.so.1 too.");
    fix_copy(trace, finding, driver,
             driver->better_copy ? "Keep the stubs folder off the search path, except to link."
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
    add_init_result(finding, driver);
    fix_copy(trace, finding, driver,
             "Remove the NVIDIA driver packages from this distribution, and keep only a toolkit.");
}

void rule_driver_stub(const struct trace *trace, finding_list *findings)
{
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers) {
        if (!driver->path || has_started(driver))
            continue;
        if (driver->kind == DRIVER_STUB)
            report_stub(trace, findings, driver);
        else if (driver->version && path_is_inside(driver->better_copy, WSL_FOLDER))
            report_linux_driver_in_wsl(trace, findings, driver);
    }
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
    if (!driver->path || has_started(driver) || driver->kind == DRIVER_STUB)
        return false;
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

void rule_driver_compat_misused(const struct trace *trace, finding_list *findings)
{
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers) {
        if (!clashes_with_kernel(driver) || !acts_as_compat(trace, driver))
            continue;
        struct finding *finding = finding_add(
            findings, FINDING_DRIVER_COMPAT_MISUSED, HARM_LATENT,
            "The forward-compatibility libcuda%s%s that loaded %s.", driver->version ? " " : "",
            text_or(driver->version, ""), compat_fault(driver));
        finding_because(finding, "%s took the place of the machine's own libcuda.", driver->path);
        add_init_result(finding, driver);
        if (driver->compat_branches.count)
            finding_evidence(finding, "It accepts kernel modules of the branches %s.",
                             text_join(&driver->compat_branches, ", "));
        fix_copy(trace, finding, driver,
                 "Let the machine's own libcuda load: take this folder off the search path, or "
                 "remove the cuda-compat package.");
    }
}

void rule_driver_kernel_mismatch(const struct trace *trace, finding_list *findings)
{
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers) {
        if (!clashes_with_kernel(driver) || acts_as_compat(trace, driver))
            continue;
        const char *versions =
            differs_from_kernel(driver)
                ? text_format(": %s against %s", driver->version, driver->kernel_version)
                : "";
        struct finding *finding = finding_add(
            findings, FINDING_DRIVER_KERNEL_MISMATCH, HARM_LATENT,
            "The driver's library and its kernel module are different versions%s.", versions);
        finding_because(finding, "The two must match exactly. The library is %s.", driver->path);
        add_init_result(finding, driver);
        finding_costs_gpu(finding, driver_was_wanted(driver));
        finding->innocent = "the CUDA runtime and the toolkit";
        if (driver->better_copy && fix_prefer_better_driver(trace, finding, driver))
            continue;
        finding->fix.advice =
            driver->better_copy
                ? "Remove the stray copy, and keep to one way of installing drivers."
                : "If the driver was just upgraded, reboot, or have root reload the "
                  "nvidia modules. Otherwise two installations are mixed: keep one.";
    }
}
