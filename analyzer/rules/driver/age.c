/* The driver is older than the CUDA that the program was built with. */
#include "knowledge/drivers.h"
#include "rules/driver/context.h"
#include "rules/library/failure.h"

#define NEWER_CALL_MESSAGES                                                   \
    "*not?supported?in?the?installed?CUDA?driver* *CallRequiresNewerDriver* " \
    "*CALL_REQUIRES_NEWER_DRIVER*"

/* The version of the runtime that a file is, or holds; NULL when it has none or does not tell. */
static const char *runtime_in(const struct file *file)
{
    if (!file || !text_equal(file->component, "cudart"))
        return maybe(file, static_cudart_version);
    return text_or(version_truncate(file->version, 2),
                   version_truncate(library_name_version(text_or(file->soname, file->path)), 1));
}

static bool is_beyond(const struct trace *trace, const char *path, const struct driver *driver)
{
    return version_part(runtime_in(trace_file(trace, path)), 0) >
           version_part(driver->cuda_version, 0);
}

static void report_runtime(const struct trace *trace, struct finding *finding,
                           const struct driver *driver, const struct file *runtime,
                           bool was_refused)
{
    long major = version_part(runtime_in(runtime), 0);
    const struct framework *torch = cuda_torch(trace);
    bool is_torchs = torch && version_part(torch->built_for_cuda, 0) == major;
    /* A runtime that is a library of its own works for whoever linked it. */
    const struct load *link =
        first_of(load, trace->loads,
                 runtime->component && !load->failed && text_equal(load->path, runtime->path));
    finding_add(finding, FINDING_DRIVER_TOO_OLD, was_refused ? HARM_REAL : HARM_LATENT,
                "%s needs CUDA %ld, and %s supports only up to CUDA %s.",
                is_torchs ? text_format("torch %s", text_or(torch->version, ""))
                          : words_user(trace, link ? load_asker(link) : runtime->path),
                major, driver_label(driver), driver->cuda_version);
    const char *floor = driver_floor_for_major(major);
    const char *needed = floor ? text_format("driver %s or later", floor) : "a newer driver";
    finding_because(finding, "CUDA %ld starts only on %s.", major, needed);
    finding_evidence(finding, "The runtime is %s, in %s", runtime_in(runtime), runtime->path);
    finding_evidence(finding, "The driver is %s", driver->path);
    finding_costs_gpu(finding, was_refused);
    finding->innocent = "nvcc, CUDA_HOME and the installed toolkits";
    if (is_torchs && fix_replace_torch(&finding->fix, torch, trace))
        fix_advise(&finding->fix, "Or have %s installed.", needed);
    else
        finding->fix.otherwise = text_format("Use a build for CUDA %ld, or have %s installed.",
                                             version_part(driver->cuda_version, 0), needed);
}

static void check_calls(const struct trace *trace, struct finding *finding,
                        const struct driver *driver)
{
    const struct gpu_module *refused = first_of(
        module, trace->gpu_modules, optional_is(module->result, RESULT_NEEDS_NEWER_DRIVER));
    bool is_init = optional_is(driver->init_result, RESULT_NEEDS_NEWER_DRIVER);
    if (!is_init && !(driver == trace->driver &&
                      (refused || ending_error_matching(trace, NEWER_CALL_MESSAGES))))
        return;
    finding_add(finding, FINDING_DRIVER_TOO_OLD, HARM_GRAVE,
                "The program uses a CUDA feature that is newer than %s (CUDA %s).",
                driver_label(driver), driver->cuda_version);
    finding->fault.signs = NEWER_CALL_MESSAGES;
    finding->fault.denies_gpu = true;
    finding_evidence(finding, "%s returned %s.",
                     is_init ? "cuInit" : text_or(maybe(refused, failed_call), "A call"),
                     driver_result_text(RESULT_NEEDS_NEWER_DRIVER));
    finding_because(finding, "A runtime may be newer than the driver within a major version, but "
                             "its newest calls then fail.");
    fix_advise(&finding->fix, "Use a build for CUDA %s or older, or have the driver upgraded.",
               driver->cuda_version);
}

/* One that the driver will refuse. Beside one that works, a newer that nothing calls is idle. */
static const char *waiting_runtime(const struct trace *trace, const struct driver *driver)
{
    if (driver->init_result.known)
        return NULL;
    list_each (load, &trace->loads)
        if (!load->failed && load->process == driver->process &&
            is_beyond(trace, load->path, driver) &&
            text_equal(trace_file(trace, load->path)->component, "cudart") &&
            !library_is_private_copy(load->path))
            return load->path;
    return NULL;
}

static void check_driver(const struct trace *trace, struct finding *finding,
                         const struct driver *driver)
{
    const char *refused = first_of(caller, driver->callers,
                                   caller_wants_gpu(caller) && is_beyond(trace, caller, driver));
    const char *runtime = refused ?: waiting_runtime(trace, driver);
    if (runtime)
        report_runtime(trace, finding, driver, trace_file(trace, runtime), refused != NULL);
    else
        check_calls(trace, finding, driver);
}

void rule_driver_too_old(const struct trace *trace, struct finding *finding)
{
    /* A file that is linked to the driver needs a function that this one lacks. */
    failure_list failures = failures_with(trace, FAULT_DRIVER, IMPACT_DEGRADED);
    list_each (failure, &failures) {
        if (!failure->provider || failure->library)
            continue;
        finding_add(finding, FINDING_DRIVER_TOO_OLD, HARM_REAL,
                    "%s needs a newer NVIDIA driver than this one.",
                    words_user(trace, failure->needer));
        failure_show_need(finding, failure);
        failure_attach(finding, failure);
        finding_concerns(finding, SUBJECT_FILE, failure->provider->path);
        finding->fix.advice = "Use a build for an older CUDA, or have the driver upgraded.";
    }
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers)
        if (driver->path && driver->cuda_version && driver->kind != DRIVER_STUB)
            check_driver(trace, finding, driver);
}
