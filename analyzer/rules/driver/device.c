/* The right driver loaded, and cuInit still failed. */
#include "rules/driver/context.h"

#define VISIBLE_DEVICES "CUDA_VISIBLE_DEVICES"
#define GPU_NODES "/dev/nvidia[0-9]* /dev/dxg /dev/nvhost-gpu"

static void explain_hidden(const struct trace *trace, struct finding *finding, int process,
                           const char *visible)
{
    finding_because(finding, VISIBLE_DEVICES " is \"%s\", which names no GPU of this machine.",
                    visible);
    if (!text_equal(variables_get(&trace->run.environment, VISIBLE_DEVICES), visible)) {
        finding->how = "It was set while the program ran, by the program or by its launcher.";
        finding->fix.advice = "Change the code that sets it. GPUs are numbered from 0.";
    } else if (trace_variable(trace, process, "SLURM_JOB_ID")) {
        finding->fix.advice = "Ask Slurm for a GPU (`--gpus=1`), and leave that variable to it.";
    } else if (!finding_is_note(finding)) {
        fix_set_variable(&finding->fix, VISIBLE_DEVICES, NULL);
    }
}

/* Gives the advice. */
static const char *explain_machine(const struct trace *trace, struct finding *finding, int process)
{
    const struct gpu_host *host = trace->gpu_host;
    if (host && host->denied_nodes.count) {
        finding_because(finding, "You may not open %s.", text_join(&host->denied_nodes, ", "));
        return "Ask for a GPU in your job, or have root add you to the nodes' group.";
    }
    if (trace_variable(trace, process, "SLURM_JOB_ID") &&
        !trace_variable(trace, process, "SLURM_JOB_GPUS") &&
        !trace_variable(trace, process, "SLURM_STEP_GPUS")) {
        finding_because(finding, "This is a Slurm job, and nothing shows that it was given a GPU.");
        return "Ask for one: `--gpus=1` or `--gres=gpu:1`.";
    }
    if (!host || any_of(node, host->device_nodes, text_matches_any(node, GPU_NODES)))
        return "See whether `nvidia-smi` lists the GPU, and whether your job asked for one. A GPU "
               "in MIG mode needs an instance.";
    finding_because(finding, "There is no /dev/nvidia0 or other device node of a GPU%s.",
                    host->kernel_version ? "" : ", and NVIDIA's kernel module is not loaded");
    const char *for_root =
        "Have root load the driver and make its nodes: `nvidia-modprobe -c 0 -u`.";
    return host->container             ? CONTAINER_ADVICE
           : ending_of(trace)->has_gpu ? for_root
                                       : NO_GPU_ADVICE;
}

static void report_no_device(const struct trace *trace, struct finding *finding,
                             const struct driver *driver)
{
    const char *visible = variables_get(&driver->settings, VISIBLE_DEVICES);
    bool on_purpose = visible_devices_are_none(visible);
    /* A job may well keep some of its processes on the CPU. */
    if (on_purpose && driver_in_use(trace) && !ending_error_matching(trace, NO_GPU_MESSAGES))
        return;
    bool is_hidden = on_purpose || (visible && !text_matches_any(visible, "0 0,*") &&
                                    (ending_of(trace)->has_gpu || driver_in_use(trace)));
    finding_add(finding, FINDING_NO_DEVICE, HARM_NONE, "The driver works, but %s.",
                is_hidden ? VISIBLE_DEVICES " hides every GPU from it" : "it sees no GPU");
    finding_faults_driver(finding, driver);
    finding->fault.denies_gpu &= !on_purpose || ending_of(trace)->mystery;
    if (is_hidden)
        explain_hidden(trace, finding, driver->process, visible);
    else
        finding->fix.advice = explain_machine(trace, finding, driver->process);
    if (visible && !is_hidden)
        finding_evidence(finding, VISIBLE_DEVICES " is \"%s\".", visible);
    finding->innocent = "the CUDA libraries and their versions";
}

/* The causes are those that cuda.h gives for each result, and NVIDIA's installation guide. */
static const char *advice_on_init(int64_t result, bool is_forked)
{
    if (result == RESULT_SYSTEM_NOT_READY)
        return "On a machine with NVSwitch, have root start the nvidia-fabricmanager of the "
               "driver's own version.";
    if (result == RESULT_INVALID_DEVICE)
        return "Look for a repeated or invalid entry in " VISIBLE_DEVICES ".";
    if (result == RESULT_UNKNOWN_ERROR)
        return "See whether /dev/nvidia-uvm exists. After a suspend or a GPU fault, have root "
               "reload the nvidia_uvm module, or reboot.";
    if (result == RESULT_NOT_INITIALIZED && is_forked)
        return "A forked child cannot use CUDA once its parent has. Start workers with "
               "\"spawn\", or fork before the first CUDA call.";
    return "See what `nvidia-smi` and the kernel's log say of the GPU.";
}

RULE(rule_driver_refused, driver, trace_drivers(trace))
{
    int64_t result = driver->init_result.value;
    bool has_own_rule = result == RESULT_STUB_LIBRARY || result == RESULT_NEEDS_NEWER_DRIVER ||
                        result == RESULT_KERNEL_MISMATCH || result == RESULT_COMPAT_UNSUPPORTED;
    /* A forked worker that merely asks whether there is a GPU gets this answer. */
    bool only_asked =
        result == RESULT_NOT_INITIALIZED && driver_in_use(trace) && !ending_of(trace)->mystery;
    if (result == RESULT_NO_DEVICE) {
        report_no_device(trace, finding, driver);
    } else if (result != RESULT_SUCCESS && !has_own_rule && !only_asked) {
        finding_add(finding, FINDING_DRIVER_INIT_FAILED, HARM_NONE,
                    "The NVIDIA driver did not start: error %s.", driver_result_text(result));
        finding_faults_driver(finding, driver);
        finding->fix.advice =
            advice_on_init(result, maybe(trace_process(trace, driver->process), forked));
    }
}
