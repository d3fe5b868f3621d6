/* libcuda does not load. */
#include "rules/driver/context.h"
#include "rules/library/failure.h"

#define LINK_FOLDER "\"$HOME\"/.local/lib/nvidia-driver-link"

static bool names_driver(const char *name)
{
    return text_equal(library_component(name), DRIVER_COMPONENT);
}

/* Asked for by name, or needed by what was asked for. A damaged copy is another rule's. */
static bool lacks_driver(const struct load *load)
{
    return load->failed && ((!load->path && names_driver(load->name)) ||
                            (load->diagnosis && any_of(missing, load->diagnosis->missing_libraries,
                                                       names_driver(missing->name))));
}

static bool process_has_driver(const struct trace *trace, const struct map *with_driver, int id)
{
    const struct process *process = trace_process(trace, id);
    while (process && !map_has(with_driver, text_format("%d", process->id)))
        process = process->forked ? trace_parent(trace, process) : NULL;
    return process;
}

/* With the driver loaded, a miss is only a program trying its names in turn, unless it says so. */
static load_list failed_requests(const struct trace *trace)
{
    struct map with_driver = {0};
    list_each (load, &trace->loads)
        if (!load->failed && trace_driver(trace, load->path))
            map_add(&with_driver, text_format("%d", load->process));
    load_list all = those_of(load, trace->loads, lacks_driver(load));
    load_list without =
        those_of(load, all, !process_has_driver(trace, &with_driver, load->process));
    return !without.count && ending_error_matching(trace, "*libcuda.so:*") ? all : without;
}

/* The program, or a library that it could not do without, is linked to the driver. */
static bool stopped_program(const struct trace *trace, const struct load *load)
{
    return load->diagnosis && (load->diagnosis->stage == STAGE_STARTUP ||
                               (load->path && load_impact(trace, load) == IMPACT_FATAL));
}

static const char *advice_on_machine(const struct trace *trace)
{
    const struct gpu_host *host = trace->gpu_host;
    if (host && host->wsl)
        return "Install NVIDIA's driver in Windows, not inside WSL, then run "
               "`wsl --shutdown`. It appears in " WSL_FOLDER "/lib.";
    if (host && host->container)
        return CONTAINER_ADVICE;
    if (host && host->kernel_version)
        return text_format("Kernel module %s is loaded, so have the driver's libraries "
                           "of that same version installed, then `ldconfig` run.",
                           host->kernel_version);
    return ending_of(trace)->has_gpu
               ? "This machine has an NVIDIA GPU. Have NVIDIA's driver installed, and reboot."
               : NO_GPU_ADVICE;
}

static void explain_link_name(struct finding *finding, const char *driver)
{
    finding->title =
        "The program asks for libcuda.so, and the driver is here only as libcuda.so.1.";
    finding_because(finding,
                    "The short name is a link for developers, which containers and some driver "
                    "packages leave out. The driver itself is %s.",
                    driver);
    fix_run(&finding->fix, "mkdir -p " LINK_FOLDER);
    fix_run(&finding->fix, "ln -sf %s " LINK_FOLDER "/libcuda.so", escape_for_shell(driver));
    fix_run(&finding->fix,
            "export LD_LIBRARY_PATH=" LINK_FOLDER "\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\"");
}

/* `copy` is one that a driver's installer put in place, and that the search did not reach. */
static void explain_missing(const struct trace *trace, struct finding *finding, const char *copy)
{
    finding->title = text_format("No NVIDIA driver was found: libcuda.so.1 does not load%s.",
                                 ending_of(trace)->has_gpu ? "" : ", and no GPU is in sight");
    finding_because(finding,
                    "CUDA may call that \"driver version is insufficient\", which misleads.");
    finding->innocent = "the CUDA version of the runtime, nvcc and CUDA_HOME";
    finding->fix.advice = advice_on_machine(trace);
    if (!copy)
        return;
    finding_because(finding, "A driver is installed at %s, where the search did not look.", copy);
    fix_path_prepend(&finding->fix, "LD_LIBRARY_PATH", path_parent(copy));
    finding->fix.advice = "For good, have root add that folder to ld.so.conf and run `ldconfig`.";
}

static const char *real_driver(const struct trace *trace, const load_list *loads)
{
    const char *path = maybe(trace_real_driver(trace), path);
    list_each (load, loads)
        if (load->diagnosis)
            list_each (missing, &load->diagnosis->missing_libraries)
                path =
                    path
                        ?: first_of(copy, missing->other_versions, !text_contains(copy, "/stubs/"));
    return path;
}

/* libnvidia-ml and the like. Frameworks probe for them, so only a plain failure counts. */
static void check_part(const struct trace *trace, struct finding *finding,
                       const struct failure *failure)
{
    const char *name = maybe(failure->library, name);
    if (!library_is_of_driver(name) || names_driver(name))
        return;
    bool is_named =
        ending_error_with(trace, name) ||
        (text_starts_with(name, "libnvidia-ml") && ending_error_with(trace, "NVML Shared Library"));
    if (!is_named && !stopped_program(trace, failure->load))
        return;
    finding_add(finding, FINDING_DRIVER_MISSING, HARM_FATAL,
                "%s, which is part of the NVIDIA driver, was not found.", name);
    finding_because(finding, "%s asked for it.", words_user(trace, failure->library->needed_by));
    failure_attach(finding, failure);
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_NO_GPU);
    finding->fix.advice = trace->driver
                              ? "Have the rest of the driver installed. A container gets each part "
                                "by a capability: NVIDIA_DRIVER_CAPABILITIES=all."
                              : advice_on_machine(trace);
}

void rule_driver_missing(const struct trace *trace, struct finding *finding)
{
    failure_list failures = failures_with(trace, FAULT_DRIVER, IMPACT_UNCLEAR);
    list_each (failure, &failures)
        check_part(trace, finding, failure);
    load_list loads = failed_requests(trace);
    if (!loads.count)
        return;
    finding_add(finding, FINDING_DRIVER_MISSING,
                any_of(load, loads, stopped_program(trace, load)) ? HARM_FATAL : HARM_NONE,
                "No NVIDIA driver (libcuda.so.1) was found, so no GPU was used.");
    finding_costs_gpu(finding, any_of(load, loads, caller_wants_gpu(load->requested_by)));
    bool is_harmless = finding_is_note(finding);
    finding->fault.loads = is_harmless ? (load_list){0} : loads;
    const char *copy = trace->gpu_host ? list_first(&trace->gpu_host->installed_copies) : NULL;
    const char *driver = text_or(real_driver(trace, &loads), copy);
    if (driver && !any_of(load, loads, !text_equal(load->name, "libcuda.so"))) {
        explain_link_name(finding, driver);
        return;
    }
    finding_because(
        finding,
        "%s asked for libcuda.so.1, which comes with the driver and not with CUDA or a framework.",
        words_user(trace, load_asker(list_last(&loads))));
    if (!is_harmless)
        explain_missing(trace, finding, copy);
}
