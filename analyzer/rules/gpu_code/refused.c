/* The driver refused a module of GPU code. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/compatibility.h"
#include "knowledge/components.h"
#include "knowledge/drivers.h"
#include "rules/gpu_code/context.h"

struct refusal {
    const struct trace *trace;
    finding_list *findings;
    const struct gpu_module *module;
    const char *owner;       /* in words */
    const char *gpu;         /* the same */
    const char *driver_cuda; /* NULL when unknown */
    enum harm harm;
};

static const char *driver_words(const struct refusal *refusal)
{
    const char *label = driver_label(refusal->trace->driver);
    return refusal->driver_cuda ? text_format("%s (CUDA %s)", label, refusal->driver_cuda) : label;
}

/* The CUDA that made the PTX that was chosen, or NULL. */
static const char *cuda_of_ptx(const struct gpu_module *module)
{
    return module->ptx_isa ? ptx_isa_cuda_version((unsigned)version_part(module->ptx_isa, 0),
                                                  (unsigned)version_part(module->ptx_isa, 1))
                           : NULL;
}

static bool driver_precedes(const struct refusal *refusal, const char *cuda)
{
    return cuda && refusal->driver_cuda && version_compare(refusal->driver_cuda, cuda) < 0;
}

/* NULL unless a switch kept the driver from code that would have run. */
static struct finding *explain_forced_jit(const struct refusal *refusal, enum finding_id id)
{
    const char *variable = forced_jit_switch(refusal->trace);
    if (!variable || !module_has_suitable_sass(refusal->module))
        return NULL;
    struct finding *finding =
        finding_add(refusal->findings, id, refusal->harm,
                    "%s makes the driver ignore the only code in %s that it can use.", variable,
                    refusal->owner);
    finding_concerns(finding, SUBJECT_TOPIC, variable);
    fix_switch_off(refusal->trace, finding, variable);
    return finding;
}

static struct finding *explain_no_image(const struct refusal *refusal)
{
    const struct gpu_module *module = refusal->module;
    struct finding *finding = explain_forced_jit(refusal, FINDING_NO_KERNEL_IMAGE);
    if (finding)
        return finding;
    finding =
        finding_add(refusal->findings, FINDING_NO_KERNEL_IMAGE, refusal->harm,
                    "%s %s no code that runs on %s.", refusal->owner,
                    module->only_loaded_by_owner ? "loaded a module with" : "has", refusal->gpu);
    if (module->images.count)
        finding_because(finding, "It was built for other GPUs: %s.",
                        text_join(&module->images, ", "));
    fix_native_code(refusal->trace, finding, module);
    finding->innocent = "the driver, and which copy of the CUDA runtime loaded";
    return finding;
}

static struct finding *explain_new_ptx(const struct refusal *refusal)
{
    const struct gpu_module *module = refusal->module;
    const char *needed = cuda_of_ptx(module), *limit = refusal->driver_cuda;
    struct finding *finding = explain_forced_jit(refusal, FINDING_PTX_TOO_NEW);
    if (finding)
        return finding;
    finding = finding_add(refusal->findings, FINDING_PTX_TOO_NEW, refusal->harm,
                          "%s has kernels from %s, which %s cannot compile.", refusal->owner,
                          needed ? text_format("CUDA %s", needed) : "a newer CUDA",
                          driver_words(refusal));
    finding_because(finding,
                    "It has no ready code for %s, only PTX, which the driver has to finish.",
                    refusal->gpu);
    fix_native_code(refusal->trace, finding, module);
    fix_advise(&finding->fix, "A compiler of %s would also do, or a driver for %s.",
               limit ? text_format("CUDA %s or older", limit) : "the driver's CUDA version",
               needed ? text_format("CUDA %s", needed) : "a newer one");
    return finding;
}

static struct finding *explain_new_packing(const struct refusal *refusal)
{
    bool is_zstd = optional_is(refusal->module->result, RESULT_INVALID_IMAGE);
    struct finding *finding = finding_add(refusal->findings, FINDING_DRIVER_TOO_OLD, refusal->harm,
                                          "%s has GPU code in a form that %s is too old to read.",
                                          refusal->owner, driver_words(refusal));
    if (is_zstd)
        finding_because(finding, "It is compressed with zstd, which needs driver %s or later.",
                        driver_branch_for_cuda(FIRST_CUDA_WITH_ZSTD));
    fix_advise(&finding->fix, "Use a build of it for %s, or have the driver upgraded.",
               refusal->driver_cuda ? text_format("CUDA %s or older", refusal->driver_cuda)
                                    : "an older CUDA");
    if (is_zstd)
        fix_advise(&finding->fix, "If you build it, leave out nvcc's --compress-mode.");
    return finding;
}

/* The driver does not say what is wrong, and programs are known to recover. */
static struct finding *add_invalid(const struct refusal *refusal, const char *what_happened)
{
    return finding_add(refusal->findings, FINDING_GPU_CODE_INVALID,
                       refusal->harm == HARM_DOUBTFUL ? HARM_DOUBTFUL : HARM_GRAVE,
                       "The driver %s GPU code %s %s.", what_happened,
                       refusal->module->only_loaded_by_owner ? "loaded by" : "in", refusal->owner);
}

static struct finding *explain_invalid_image(const struct refusal *refusal)
{
    const struct gpu_module *module = refusal->module;
    if (module->refused_zstd && driver_precedes(refusal, FIRST_CUDA_WITH_ZSTD))
        return explain_new_packing(refusal);
    struct finding *finding = add_invalid(refusal, "cannot read");
    if (module->images.count)
        finding_because(finding, "It may be damaged, or from a newer CUDA than %s knows.",
                        driver_words(refusal));
    else
        finding_because(finding, "It does not begin as GPU code does: it may be empty or damaged.");
    if (module->only_loaded_by_owner || !trace_owner(refusal->trace, module->owner))
        fix_advise(&finding->fix, "Clear the program's cache of kernels, or build them again, with "
                                  "a CUDA that is no newer than the driver's.");
    else
        fix_advise(
            &finding->fix,
            "Install it again, or take a build for a CUDA that is no newer than the driver's.");
    return finding;
}

/* Before CUDA 11.1, drivers had no other answer for PTX that is too new. */
static struct finding *explain_invalid_ptx(const struct refusal *refusal)
{
    if (driver_precedes(refusal, cuda_of_ptx(refusal->module)))
        return explain_new_ptx(refusal);
    struct finding *finding = add_invalid(refusal, "cannot compile");
    finding_because(finding, "Its PTX has a mistake, or asks for more than %s has.", refusal->gpu);
    if (refusal->module->made_at_run_time)
        fix_advise(&finding->fix, "Run `ptxas -arch=%s` on that PTX to see the reason.",
                   text_or(refusal->module->gpu, "sm_NN"));
    else
        fix_native_code(refusal->trace, finding, refusal->module);
    return finding;
}

static struct finding *explain_no_jit(const struct refusal *refusal)
{
    const struct trace *trace = refusal->trace;
    bool is_disabled = optional_is(refusal->module->result, RESULT_JIT_DISABLED);
    const char *variable = driver_has_switch(trace->driver, "CUDA_DISABLE_JIT")
                               ? "CUDA_DISABLE_JIT"
                               : "CUDA_DISABLE_PTX_JIT";
    struct finding *finding =
        finding_add(refusal->findings, FINDING_JIT_UNAVAILABLE, refusal->harm,
                    "%s needs the driver to compile its kernels, and %s.", refusal->owner,
                    is_disabled ? text_format("%s forbids that", variable)
                                : "the driver cannot find its compiler");
    finding_because(finding, "The driver took no ready code of it for %s.", refusal->gpu);
    finding_concerns(finding, SUBJECT_TOPIC, "the driver's JIT cannot run");
    if (is_disabled) {
        fix_switch_off(trace, finding, variable);
        return finding;
    }
    list_each (load, &trace->loads)
        if (load->failed && text_starts_with(path_name(load->name), "libnvidia-"))
            finding_cite(finding, load);
    fix_advise(&finding->fix,
               "Put the libnvidia-ptxjitcompiler.so.1 of %s on the search path, "
               "beside libcuda. A container gets it with the `compute` driver capability.",
               driver_label(trace->driver));
    return finding;
}

static const struct answer {
    enum driver_result result;
    enum finding_id id;
    const char *messages;
    struct finding *(*explain)(const struct refusal *);
    const char *unseen; /* follows "A kernel", where only the error tells; or NULL */
} answers[] = {
    {RESULT_NO_KERNEL_IMAGE, FINDING_NO_KERNEL_IMAGE, NO_KERNEL_IMAGE_MESSAGES, explain_no_image,
     "has no code that runs on"},
    {RESULT_PTX_TOO_NEW, FINDING_PTX_TOO_NEW, PTX_TOO_NEW_MESSAGES, explain_new_ptx,
     "is too new for the driver to compile for"},
    {RESULT_INVALID_IMAGE, FINDING_GPU_CODE_INVALID, INVALID_IMAGE_MESSAGES, explain_invalid_image,
     "is in a form that the driver cannot read, on"},
    {RESULT_INVALID_PTX, FINDING_GPU_CODE_INVALID, INVALID_PTX_MESSAGES, explain_invalid_ptx,
     "could not be compiled by the driver for"},
    {RESULT_LOADER_TOO_OLD, FINDING_DRIVER_TOO_OLD, LOADER_TOO_OLD_MESSAGES, explain_new_packing,
     NULL},
    {RESULT_JIT_COMPILER_NOT_FOUND, FINDING_JIT_UNAVAILABLE, NO_JIT_MESSAGES, explain_no_jit, NULL},
    {RESULT_JIT_DISABLED, FINDING_JIT_UNAVAILABLE, NO_JIT_MESSAGES, explain_no_jit, NULL},
};

/* A predicted failure has no result. It names PTX only when that is too new. */
static int64_t result_of(const struct gpu_module *module)
{
    if (module->result.known)
        return module->result.value;
    return module->chosen ? RESULT_PTX_TOO_NEW : RESULT_NO_KERNEL_IMAGE;
}

static enum harm harm_of(const struct trace *trace, const struct gpu_module *failed)
{
    bool is_nvidias = library_component(failed->owner) != NULL;
    list_each (module, &ending_of(trace)->gpu_modules)
        if (module->process == failed->process && text_equal(module->owner, failed->owner) &&
            module->outcome != OUTCOME_FAILED && module->outcome != OUTCOME_UNUSED)
            /* NVIDIA's libraries, and programs that compile, fall back on another image. */
            return failed->made_at_run_time || is_nvidias ? HARM_DOUBTFUL : HARM_GRAVE;
    return failed->observed && !is_nvidias ? HARM_FATAL : HARM_GRAVE;
}

static void report_module(const struct trace *trace, finding_list *findings,
                          const struct answer *answer, const struct gpu_module *module)
{
    struct finding *finding = answer->explain(&(struct refusal){
        trace, findings, module, module_owner_name(trace, module), gpu_label(trace, module->gpu),
        trace->driver ? trace->driver->cuda_version : NULL, harm_of(trace, module)});
    finding->fault.signs = answer->messages;
    if (module->observed && module->result.known)
        finding_evidence(finding, "%s returned %s.", text_or(module->failed_call, "The driver"),
                         driver_result_text(module->result.value));
    else
        finding_because(finding, "This is predicted from the file: a runtime before CUDA 12 loads "
                                 "its code out of sight.");
    if (module->owner)
        finding_evidence(finding, "The code is %s %s.",
                         module->only_loaded_by_owner ? "loaded by" : "in", module->owner);
    if (module->symbol)
        finding_evidence(finding, "The program asked for %s.", module->symbol);
    const struct gpu_compiler *compiler = compiler_at(trace, module->compiler);
    if (compiler)
        finding->how = text_format("%s made it: %s.", compiler_label(compiler), compiler->path);
    /* Predictions are suspects for one failure. */
    const char *culprit = module->observed ? text_or(module->compiler, module->owner) : NULL;
    finding_concerns(finding, SUBJECT_TOPIC,
                     text_format("%s: %s", TOPIC_KERNEL_FAILED, text_or(culprit, "")));
}

/* The module was loaded out of sight, by a library's own runtime. */
static void report_unseen(const struct trace *trace, finding_list *findings,
                          const struct answer *answer, const struct run_error *error)
{
    const char *arch = trace->gpus.count ? trace->gpus.items[0]->arch : NULL;
    struct finding *finding = finding_add(findings, answer->id, HARM_FATAL, "A kernel %s %s.",
                                          answer->unseen, gpu_label(trace, arch));
    finding->fault.error = error;
    finding_because(finding, "No load was seen to fail, so which library holds it is unknown.");
    fix_advise(&finding->fix,
               "Find the library with `cudatrace inspect --gpu %s` on the "
               "environment, and install a build of it for this GPU.",
               text_or(arch, "sm_NN"));
}

void rule_code_refused(const struct trace *trace, finding_list *findings)
{
    array_each (answer, answers) {
        size_t before = findings->count;
        list_each (module, &ending_of(trace)->gpu_modules)
            if (module->outcome == OUTCOME_FAILED && result_of(module) == answer->result)
                report_module(trace, findings, answer, module);
        const struct run_error *error = ending_error_matching(trace, answer->messages);
        if (findings->count == before && error && answer->unseen && driver_in_use(trace))
            report_unseen(trace, findings, answer, error);
    }
}
