/* The right driver loaded, and cuInit still failed. */
#include "base/text.h"
#include "rules/driver/context.h"

#define VISIBLE_DEVICES "CUDA_VISIBLE_DEVICES"

/* The usual ways to ask for the CPU. */
static bool hides_all_on_purpose(const char *visible)
{
    return visible && (text_is_empty(visible) || text_equal(visible, "-1"));
}

static bool has_gpu_node(const struct gpu_host *host)
{
    list_each (node, &host->device_nodes)
        if (text_matches_any(node, "/dev/nvidia[0-9]* /dev/dxg /dev/nvhost-gpu"))
            return true;
    return false;
}

static void explain_hidden(const struct trace *trace, struct finding *finding,
                           const struct driver *driver, const char *visible)
{
    finding_because(finding, "%s is \"%s\", which names no GPU of this machine.", VISIBLE_DEVICES,
                    visible);
    if (!text_equal(variables_get(&trace->run.environment, VISIBLE_DEVICES), visible)) {
        finding->how = "It was set while the program ran, by the program or by its launcher.";
        finding->fix.advice = "Change the code that sets it. GPUs are numbered from 0.";
    } else if (trace_variable(trace, driver->process, "SLURM_JOB_ID")) {
        finding->fix.advice = "Ask Slurm for a GPU (`--gpus=1`), and leave that variable to it.";
    } else if (finding_severity(trace, finding) != SEVERITY_NOTE) {
        fix_unset_variable(&finding->fix, VISIBLE_DEVICES);
    }
}

static void explain_machine(const struct trace *trace, struct finding *finding,
                            const struct driver *driver)
{
    const struct gpu_host *host = trace->gpu_host;
    if (host && host->denied_nodes.count) {
        finding_because(finding, "You may not open %s.", text_join(&host->denied_nodes, ", "));
        finding->fix.advice =
            "Ask for a GPU in your job, or have root add you to the nodes' group.";
    } else if (trace_variable(trace, driver->process, "SLURM_JOB_ID") &&
               !trace_variable(trace, driver->process, "SLURM_JOB_GPUS") &&
               !trace_variable(trace, driver->process, "SLURM_STEP_GPUS")) {
        finding_because(finding, "This is a Slurm job, and nothing shows that it was given a GPU.");
        finding->fix.advice = "Ask for one: `--gpus=1` or `--gres=gpu:1`.";
    } else if (host && !has_gpu_node(host)) {
        finding_because(finding, "There is no /dev/nvidia0 or other device node of a GPU%s.",
                        host->kernel_version ? "" : ", and NVIDIA's kernel module is not loaded");
        finding->fix.advice =
            host->container ? CONTAINER_ADVICE
            : ending_of(trace)->has_gpu
                ? "Have root load the driver and make its nodes: `nvidia-modprobe -c 0 -u`."
                : NO_GPU_ADVICE;
    } else {
        finding->fix.advice =
            "See whether `nvidia-smi` lists the GPU, and whether your job asked for "
            "one. A GPU in MIG mode needs an instance.";
    }
}

static void report_no_device(const struct trace *trace, finding_list *findings,
                             const struct driver *driver)
{
    const char *visible = variables_get(&driver->settings, VISIBLE_DEVICES);
    bool on_purpose = hides_all_on_purpose(visible);
    bool was_wanted = driver_was_wanted(driver) && (!on_purpose || ending_of(trace)->mystery);
    /* A job may well keep some of its processes on the CPU. */
    if (on_purpose && driver_in_use(trace) && !ending_error_matching(trace, NO_GPU_MESSAGES))
        return;

    bool is_hidden = on_purpose || (visible && !text_matches_any(visible, "0 0,*") &&
                                    (ending_of(trace)->has_gpu || driver_in_use(trace)));
    struct finding *finding =
        finding_add(findings, FINDING_NO_DEVICE, HARM_NONE, "The driver works, but %s.",
                    is_hidden ? VISIBLE_DEVICES " hides every GPU from it" : "it sees no GPU");
    finding_costs_gpu(finding, was_wanted);
    finding_show_init(finding, driver);
    if (is_hidden)
        explain_hidden(trace, finding, driver, visible);
    else
        explain_machine(trace, finding, driver);
    if (visible && !is_hidden)
        finding_evidence(finding, "%s is \"%s\".", VISIBLE_DEVICES, visible);
    finding->innocent = "the CUDA libraries and their versions";
}

/* The causes are those that cuda.h gives for each result, and NVIDIA's installation guide. */
static const char *advice_on_init(const struct trace *trace, const struct driver *driver)
{
    const struct process *process = trace_process(trace, driver->process);
    switch (driver->init_result.value) {
    case RESULT_SYSTEM_NOT_READY:
        return "On a machine with NVSwitch, have root start the nvidia-fabricmanager of the "
               "driver's own version.";
    case RESULT_INVALID_DEVICE:
        return "Look for a repeated or invalid entry in " VISIBLE_DEVICES ".";
    case RESULT_UNKNOWN_ERROR:
        return "See whether /dev/nvidia-uvm exists. After a suspend or a GPU fault, have root "
               "reload the nvidia_uvm module, or reboot.";
    default:
        if (driver->init_result.value == RESULT_NOT_INITIALIZED && process && process->forked)
            return "A forked child cannot use CUDA once its parent has. Start workers with "
                   "\"spawn\", or fork before the first CUDA call.";
        return "See what `nvidia-smi` and the kernel's log say of the GPU.";
    }
}

static bool has_own_rule(int64_t result)
{
    return result == RESULT_STUB_LIBRARY || result == RESULT_NEEDS_NEWER_DRIVER ||
           result == RESULT_NO_DEVICE || result == RESULT_KERNEL_MISMATCH ||
           result == RESULT_COMPAT_UNSUPPORTED;
}

void rule_driver_refused(const struct trace *trace, finding_list *findings)
{
    driver_list drivers = trace_drivers(trace);
    list_each (driver, &drivers) {
        int64_t result = driver->init_result.value;
        if (result == RESULT_NO_DEVICE)
            report_no_device(trace, findings, driver);
        if (result == RESULT_SUCCESS || has_own_rule(result))
            continue;
        /* A forked worker that merely asks whether there is a GPU gets this answer. */
        if (result == RESULT_NOT_INITIALIZED && driver_in_use(trace) && !ending_of(trace)->mystery)
            continue;
        struct finding *finding =
            finding_add(findings, FINDING_DRIVER_INIT_FAILED, HARM_NONE,
                        "The NVIDIA driver did not start: error %s.", driver_result_text(result));
        finding_show_init(finding, driver);
        finding_costs_gpu(finding, driver_was_wanted(driver));
        finding->fix.advice = advice_on_init(trace, driver);
    }
}
