/* libcuda does not load. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "rules/driver/context.h"
#include "rules/library/failure.h"
#include "words/owners.h"

#define DRIVER_SONAME "libcuda.so.1"
#define DRIVER_LINK_NAME "libcuda.so"

static bool names_driver(const char *name)
{
    return text_equal(library_component(name), DRIVER_COMPONENT);
}

/* Asked for by name, or needed by what was asked for. A damaged copy is another rule's. */
static bool lacks_driver(const struct load *load)
{
    if (!load->failed)
        return false;
    if (load->diagnosis)
        list_each (missing, &load->diagnosis->missing_libraries)
            if (names_driver(missing->name))
                return true;
    return !load->path && names_driver(load->name);
}

static bool process_has_driver(const struct trace *trace, const struct map *with_driver, int id)
{
    for (const struct process *process = trace_process(trace, id); process;
         process = process->forked ? trace_parent(trace, process) : NULL)
        if (map_has(with_driver, text_format("%d", process->id)))
            return true;
    return false;
}

/* The failures in processes that never got a driver, or else those in processes that did. */
static load_list failures(const struct trace *trace, bool got_driver)
{
    struct map with_driver = {0};
    list_each (load, &trace->loads)
        if (!load->failed && trace_driver(trace, load->path))
            map_add(&with_driver, text_format("%d", load->process));
    load_list loads = {0};
    list_each (load, &trace->loads)
        if (lacks_driver(load) &&
            process_has_driver(trace, &with_driver, load->process) == got_driver)
            list_push(&loads, load);
    return loads;
}

/* The program, or a library that it could not do without, is linked to the driver. */
static bool stopped_program(const struct trace *trace, const struct load *load)
{
    return load->diagnosis && (load->diagnosis->stage == STAGE_STARTUP ||
                               (load->path && load_impact(trace, load) == IMPACT_FATAL));
}

static void advise_on_machine(const struct trace *trace, struct finding *finding)
{
    const struct gpu_host *host = trace->gpu_host;
    if (host && host->wsl)
        finding->fix.advice = "Install NVIDIA's driver in Windows, not inside WSL, then run "
                              "`wsl --shutdown`. It appears in " WSL_FOLDER "/lib.";
    else if (host && host->container)
        finding->fix.advice = CONTAINER_ADVICE;
    else if (host && host->kernel_version)
        finding->fix.advice =
            text_format("Kernel module %s is loaded, so have the driver's libraries "
                        "of that same version installed, then `ldconfig` run.",
                        host->kernel_version);
    else if (ending_of(trace)->has_gpu)
        finding->fix.advice = "This machine has an NVIDIA GPU. Have NVIDIA's driver installed, and "
                              "reboot.";
    else
        finding->fix.advice = NO_GPU_ADVICE;
}

/* A copy that a driver's installer put in place, and that the search did not reach. */
static bool fix_installed_copy(const struct trace *trace, struct finding *finding)
{
    const char *copy = trace->gpu_host ? list_first(&trace->gpu_host->installed_copies) : NULL;
    if (!copy)
        return false;
    finding_because(finding, "A driver is installed at %s, where the search did not look.", copy);
    string_list folders = {0};
    list_push(&folders, path_parent(copy));
    fix_path_prepend(&finding->fix, "LD_LIBRARY_PATH", &folders);
    finding->fix.advice = "For good, have root add that folder to ld.so.conf and run `ldconfig`.";
    return true;
}

static void explain_link_name(struct finding *finding, const char *driver)
{
    finding->title = "The program asks for " DRIVER_LINK_NAME
                     ", and the driver is here only as " DRIVER_SONAME ".";
    finding_because(finding,
                    "The short name is a link for developers, which containers and some driver "
                    "packages leave out. The driver itself is %s.",
                    driver);
    const char *folder = "\"$HOME\"/.local/lib/nvidia-driver-link";
    fix_run(&finding->fix, "mkdir -p %s", folder);
    fix_run(&finding->fix, "ln -sf %s %s/" DRIVER_LINK_NAME, escape_for_shell(driver), folder);
    fix_run(&finding->fix, "export LD_LIBRARY_PATH=%s\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"",
            folder);
}

static void explain_missing(const struct trace *trace, struct finding *finding,
                            const struct load *last, bool is_harmless)
{
    finding_because(finding,
                    "%s asked for " DRIVER_SONAME
                    ", which comes with the driver and not with CUDA or a framework.",
                    words_user(trace, text_or(last->python_caller, last->requested_by)));
    if (is_harmless)
        return;
    finding->title = text_format("No NVIDIA driver was found: " DRIVER_SONAME " does not load%s.",
                                 ending_of(trace)->has_gpu ? "" : ", and no GPU is in sight");
    finding_because(finding,
                    "CUDA may call that \"driver version is insufficient\", which misleads.");
    if (!fix_installed_copy(trace, finding))
        advise_on_machine(trace, finding);
    finding->innocent = "the CUDA version of the runtime, nvcc and CUDA_HOME";
}

/* The real driver, when all that failed is the unversioned name. */
static const char *driver_behind_link_name(const struct trace *trace, const load_list *loads)
{
    list_each (load, loads)
        if (!text_equal(load->name, DRIVER_LINK_NAME))
            return NULL;
    if (trace->driver && trace->driver->kind != DRIVER_STUB)
        return trace->driver->path;
    list_each (load, loads)
        if (load->diagnosis)
            list_each (missing, &load->diagnosis->missing_libraries)
                list_each (copy, &missing->other_versions)
                    if (!text_contains(copy, "/stubs/"))
                        return copy;
    return trace->gpu_host ? list_first(&trace->gpu_host->installed_copies) : NULL;
}

/* libnvidia-ml and the like. Frameworks probe for them, so only a plain failure counts. */
static void report_missing_parts(const struct trace *trace, finding_list *findings)
{
    failure_list fatal = failures_with(trace, FAULT_DRIVER, IMPACT_UNCLEAR);
    list_each (failure, &fatal) {
        const struct missing_library *part = list_first(&failure->diagnosis->missing_libraries);
        if (!part || !library_is_of_driver(part->name) || names_driver(part->name))
            continue;
        bool is_named = ending_error_with(trace, part->name) ||
                        (text_starts_with(part->name, "libnvidia-ml") &&
                         ending_error_with(trace, "NVML Shared Library"));
        if (!is_named && !stopped_program(trace, failure->load))
            continue;
        struct finding *finding =
            finding_add(findings, FINDING_DRIVER_MISSING, HARM_FATAL,
                        "%s, which is part of the NVIDIA driver, was not found.", part->name);
        finding_because(finding, "%s asked for it.", words_user(trace, part->needed_by));
        failure_attach(trace, finding, failure);
        finding_concerns(finding, SUBJECT_TOPIC, TOPIC_NO_GPU);
        if (trace->driver)
            finding->fix.advice =
                "Have the rest of the driver installed. A container gets each part "
                "by a capability: NVIDIA_DRIVER_CAPABILITIES=all.";
        else
            advise_on_machine(trace, finding);
    }
}

void rule_driver_missing(const struct trace *trace, finding_list *findings)
{
    report_missing_parts(trace, findings);
    load_list loads = failures(trace, false);
    /* With the driver loaded, a miss is only a program trying its names in turn. */
    if (!loads.count && ending_error_matching(trace, "*libcuda.so:*"))
        loads = failures(trace, true);
    if (!loads.count)
        return;
    struct finding *finding =
        finding_add(findings, FINDING_DRIVER_MISSING, HARM_NONE,
                    "No NVIDIA driver (" DRIVER_SONAME ") was found, so no GPU was used.");
    bool was_wanted = false;
    list_each (load, &loads) {
        was_wanted |= caller_wants_gpu(load->requested_by);
        if (stopped_program(trace, load))
            finding->fault.harm = HARM_FATAL;
    }
    finding_costs_gpu(finding, was_wanted);
    bool is_harmless = finding_severity(trace, finding) == SEVERITY_NOTE;
    list_each (load, &loads)
        if (!is_harmless)
            finding_cite(finding, load);
    const char *driver = driver_behind_link_name(trace, &loads);
    if (driver)
        explain_link_name(finding, driver);
    else
        explain_missing(trace, finding, list_last(&loads), is_harmless);
}
