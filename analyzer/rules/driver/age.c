/* The driver is older than the CUDA that the program was built with. */
#include "base/text.h"
#include "base/version.h"
#include "fix/torch.h"
#include "knowledge/components.h"
#include "knowledge/drivers.h"
#include "rules/driver/context.h"
#include "rules/library/failure.h"
#include "words/owners.h"

#define NEWER_CALL_MESSAGES                                                   \
    "*not?supported?in?the?installed?CUDA?driver* *CallRequiresNewerDriver* " \
    "*CALL_REQUIRES_NEWER_DRIVER*"

/* The version of the runtime that a file is, or holds; NULL when it has none or does not tell. */
static const char *runtime_in(const struct file *file)
{
    if (!file || !text_equal(file->component, "cudart"))
        return file ? file->static_cudart_version : NULL;
    return text_or(version_truncate(file->version, 2),
                   version_truncate(library_name_version(text_or(file->soname, file->path)), 1));
}

static bool is_beyond(const struct file *file, const struct driver *driver)
{
    return version_part(runtime_in(file), 0) > version_part(driver->cuda_version, 0);
}

struct runtime {
    const struct file *file;
    bool was_refused; /* it turned to the driver on the program's behalf */
};

/* One that was refused, or else one that will be. */
static struct runtime runtime_beyond(const struct trace *trace, const struct driver *driver)
{
    list_each (caller, &driver->callers)
        if (caller_wants_gpu(caller) && is_beyond(trace_file(trace, caller), driver))
            return (struct runtime){trace_file(trace, caller), true};
    /* Beside a runtime that works, a newer one that nothing calls is idle. */
    if (driver->init_result.known)
        return (struct runtime){0};
    list_each (load, &trace->loads) {
        const struct file *file = trace_file(trace, load->path);
        if (!load->failed && load->process == driver->process && is_beyond(file, driver) &&
            text_equal(file->component, "cudart") && !library_is_private_copy(file->path))
            return (struct runtime){file, false};
    }
    return (struct runtime){0};
}

/* A runtime that is a library of its own works for whoever linked it. */
static const char *user_of(const struct trace *trace, const struct file *runtime)
{
    list_each (load, &trace->loads)
        if (runtime->component && !load->failed && text_equal(load->path, runtime->path))
            return words_user(trace, text_or(load->python_caller, load->requested_by));
    return words_user(trace, runtime->path);
}

static void report_runtime(const struct trace *trace, finding_list *findings,
                           const struct driver *driver, struct runtime runtime)
{
    const char *version = runtime_in(runtime.file);
    long major = version_part(version, 0), driver_major = version_part(driver->cuda_version, 0);
    const struct framework *torch = cuda_torch(trace);
    if (torch && version_part(torch->built_for_cuda, 0) != major)
        torch = NULL;
    struct finding *finding = finding_add(
        findings, FINDING_DRIVER_TOO_OLD, runtime.was_refused ? HARM_REAL : HARM_LATENT,
        "%s needs CUDA %ld, and %s supports only up to CUDA %s.",
        torch ? text_format("torch %s", text_or(torch->version, "")) : user_of(trace, runtime.file),
        major, driver_label(driver), driver->cuda_version);
    const char *floor = driver_floor_for_major(major);
    const char *needed = floor ? text_format("driver %s or later", floor) : "a newer driver";
    finding_because(finding, "CUDA %ld starts only on %s.", major, needed);
    finding_evidence(finding, "The runtime is %s, in %s", version, runtime.file->path);
    finding_evidence(finding, "The driver is %s", driver->path);
    finding_costs_gpu(finding, runtime.was_refused);
    finding->innocent = "nvcc, CUDA_HOME and the installed toolkits";
    const char *upgrade = text_format("have %s installed", needed);
    if (torch && fix_replace_torch(trace, &finding->fix, torch))
        fix_advise(&finding->fix, "Or %s.", upgrade);
    else
        finding->fix.otherwise =
            text_format("Use a build for CUDA %ld, or %s.", driver_major, upgrade);
}

static const char *call_that_needs_more(const struct trace *trace, const struct driver *driver)
{
    if (optional_is(driver->init_result, RESULT_NEEDS_NEWER_DRIVER))
        return "cuInit";
    list_each (module, &trace->gpu_modules)
        if (driver == trace->driver && optional_is(module->result, RESULT_NEEDS_NEWER_DRIVER))
            return text_or(module->failed_call, "A call");
    return driver == trace->driver && ending_error_matching(trace, NEWER_CALL_MESSAGES) ? "A call"
                                                                                        : NULL;
}

static void report_call(finding_list *findings, const struct driver *driver, const char *call)
{
    struct finding *finding =
        finding_add(findings, FINDING_DRIVER_TOO_OLD, HARM_GRAVE,
                    "The program uses a CUDA feature that is newer than %s (CUDA %s).",
                    driver_label(driver), driver->cuda_version);
    finding->fault.signs = NEWER_CALL_MESSAGES;
    finding->fault.denies_gpu = true;
    finding_evidence(finding, "%s returned %s.", call,
                     driver_result_text(RESULT_NEEDS_NEWER_DRIVER));
    finding_because(finding, "A runtime may be newer than the driver within a major version, but "
                             "its newest calls then fail.");
    finding->fix.advice = text_format(
        "Use a build for CUDA %s or older, or have the driver upgraded.", driver->cuda_version);
}

/* A file that is linked to the driver needs a function that this one lacks. */
static void report_missing_functions(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_DRIVER, IMPACT_DEGRADED);
    list_each (failure, &failures) {
        const struct provider *provider = failure_provider(failure);
        if (!provider || failure->diagnosis->missing_libraries.count)
            continue;
        struct finding *finding = finding_add(findings, FINDING_DRIVER_TOO_OLD, HARM_REAL,
                                              "%s needs a newer NVIDIA driver than this one.",
                                              words_user(trace, failure_needer(failure)));
        failure_show_need(trace, finding, failure);
        failure_attach(trace, finding, failure);
        finding_concerns(finding, SUBJECT_FILE, provider->path);
        finding->fix.advice = "Use a build for an older CUDA, or have the driver upgraded.";
    }
}

void rule_driver_too_old(const struct trace *trace, finding_list *findings)
{
    report_missing_functions(trace, findings);
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers) {
        if (!driver->path || !driver->cuda_version || driver->kind == DRIVER_STUB)
            continue;
        struct runtime runtime = runtime_beyond(trace, driver);
        const char *call = call_that_needs_more(trace, driver);
        if (runtime.file)
            report_runtime(trace, findings, driver, runtime);
        else if (call)
            report_call(findings, driver, call);
    }
}
