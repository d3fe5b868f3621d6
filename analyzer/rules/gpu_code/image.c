/* A module has no image that this GPU and driver can use. */
#include "base/text.h"
#include "base/version.h"
#include "knowledge/compatibility.h"
#include "rules/gpu_code/context.h"

static bool failed_with(const struct gpu_module *module, enum driver_result result)
{
    if (module->outcome != OUTCOME_FAILED)
        return false;
    /* A predicted failure has no result. It names PTX only when that is too new. */
    return module->result.known ? module->result.value == result
                                : (module->chosen != NULL) == (result == RESULT_PTX_TOO_NEW);
}

static void report_forced_jit(const struct trace *trace, finding_list *findings,
                              const struct gpu_module *module, enum finding_id id,
                              const char *messages)
{
    const char *variable = forced_jit_switch(trace);
    struct finding *finding =
        finding_add(findings, id, module_harm(trace, module),
                    "%s makes the driver ignore SASS, and %s has no PTX that it can use.", variable,
                    module_owner_name(trace, module));
    finding_because(finding, "It has %s.", text_join(&module->images, ", "));
    finding_cites_module(finding, module, messages);
    finding_concerns(finding, SUBJECT_TOPIC, variable);
    fix_switch_off(trace, finding, variable);
}

static void report_no_image(const struct trace *trace, finding_list *findings,
                            const struct gpu_module *module)
{
    struct finding *finding =
        finding_add(findings, FINDING_NO_KERNEL_IMAGE, module_harm(trace, module),
                    "%s %s no code that runs on %s.", module_owner_name(trace, module),
                    module->only_loaded_by_owner ? "loaded a module with" : "has",
                    gpu_label(trace, module->gpu));
    if (module->images.count)
        finding_because(finding, "The module was built for %s.", text_join(&module->images, ", "));
    finding_because(finding, "SASS (sm_) runs only within its own generation, and PTX (compute_) "
                             "only on the same GPU or a later one.");
    finding_cites_module(finding, module, NO_KERNEL_IMAGE_MESSAGES);
    fix_native_code(trace, finding, module);
    finding->innocent = "the driver, and which copy of the CUDA runtime loaded";
}

static void report_ptx(const struct trace *trace, finding_list *findings,
                       const struct gpu_module *module)
{
    const struct driver *driver = trace->driver;
    const char *limit = driver ? driver->cuda_version : NULL;
    const char *needed = module->ptx_isa
                             ? ptx_isa_cuda_version((unsigned)version_part(module->ptx_isa, 0),
                                                    (unsigned)version_part(module->ptx_isa, 1))
                             : NULL;
    struct finding *finding = finding_add(
        findings, FINDING_PTX_TOO_NEW, module_harm(trace, module),
        "The PTX %s %s%s is too new for %s%s.", module->only_loaded_by_owner ? "loaded by" : "in",
        module_owner_name(trace, module), needed ? text_format(", from CUDA %s,", needed) : "",
        driver_label(driver), limit ? text_format(" (CUDA %s)", limit) : "");
    finding_because(finding, "With no SASS for %s, the driver had to compile %s%s.",
                    gpu_label(trace, module->gpu), text_or(module->chosen, "PTX"),
                    module->ptx_isa ? text_format(", of PTX version %s", module->ptx_isa) : "");
    const struct gpu_compiler *compiler = compiler_at(trace, module->compiler);
    if (compiler)
        finding->how = text_format("%s made it: %s.", compiler_label(compiler), compiler->path);
    finding_cites_module(finding, module, PTX_TOO_NEW_MESSAGES);
    fix_native_code(trace, finding, module);
    fix_advise(&finding->fix, "A compiler of %s would also do, or a driver for %s.",
               limit ? text_format("CUDA %s or older", limit) : "the driver's CUDA version",
               needed ? text_format("CUDA %s", needed) : "a newer one");
}

/* The error alone says so: the module was loaded out of sight, by a library's own runtime. */
static void report_unseen(const struct trace *trace, finding_list *findings, enum finding_id id,
                          const struct run_error *error)
{
    const struct gpu *gpu = list_first(&trace->gpus);
    const char *label = gpu_label(trace, gpu ? gpu->arch : NULL);
    struct finding *finding =
        finding_add(findings, id, HARM_FATAL,
                    id == FINDING_PTX_TOO_NEW ? "A kernel has, for %s, only PTX that is too new "
                                                "for the driver."
                                              : "A kernel has no code that runs on %s.",
                    label);
    finding->fault.error = error;
    finding_because(finding, "No load was seen to fail, so which library holds it is unknown.");
    finding->fix.advice = text_format("Find the library with `cudatrace inspect --gpu %s` on the "
                                      "environment, and install a build of it for this GPU.",
                                      gpu && gpu->arch ? gpu->arch : "sm_NN");
}

static const struct failure {
    enum driver_result result;
    enum finding_id id;
    const char *messages;
    void (*report)(const struct trace *, finding_list *, const struct gpu_module *);
} no_image = {RESULT_NO_KERNEL_IMAGE, FINDING_NO_KERNEL_IMAGE, NO_KERNEL_IMAGE_MESSAGES,
              report_no_image},
  ptx_too_new = {RESULT_PTX_TOO_NEW, FINDING_PTX_TOO_NEW, PTX_TOO_NEW_MESSAGES, report_ptx};

static void report_failures(const struct trace *trace, finding_list *findings,
                            const struct failure *failure)
{
    bool was_seen = false;
    list_each (module, &ending_of(trace)->gpu_modules) {
        if (!failed_with(module, failure->result))
            continue;
        was_seen = true;
        if (forced_jit_switch(trace) && module_has_suitable_sass(module))
            report_forced_jit(trace, findings, module, failure->id, failure->messages);
        else
            failure->report(trace, findings, module);
    }
    const struct run_error *error = ending_error_matching(trace, failure->messages);
    if (!was_seen && error && driver_in_use(trace))
        report_unseen(trace, findings, failure->id, error);
}

void rule_no_kernel_image(const struct trace *trace, finding_list *findings)
{
    report_failures(trace, findings, &no_image);
}

void rule_ptx_too_new(const struct trace *trace, finding_list *findings)
{
    report_failures(trace, findings, &ptx_too_new);
}
