/* The driver refused a module of GPU code. */
#include "knowledge/compatibility.h"
#include "knowledge/drivers.h"
#include "rules/gpu_code/context.h"

struct refusal {
    const struct gpu_module *module;
    enum harm harm;
    const char *owner, *gpu, *driver; /* in words */
    const char *driver_cuda;          /* NULL when unknown */
    const char *ptx_cuda;             /* that made the PTX that was chosen; or NULL */
};

static bool driver_precedes(const struct refusal *refusal, const char *cuda)
{
    return cuda && refusal->driver_cuda && version_compare(refusal->driver_cuda, cuda) < 0;
}

/* How to get SASS for the module's GPU, which depends on who built its owner. */
static void fix_native_code(struct fix *fix, const struct gpu_module *module)
{
    unsigned sm = module->gpu ? gpu_arch_parse(module->gpu) : 0;
    const char *first = target_first_cuda((struct gpu_image){.sm = sm});
    const char *dropped = target_dropped_in(sm);
    const char *with_cuda = dropped ? text_format(" with a CUDA before %s", dropped)
                            : first ? text_format(" with CUDA %s or later", first)
                                    : "";
    const struct file *file = trace_file(fix->trace, module->owner);
    const struct framework *torch = cuda_torch(fix->trace);
    bool is_torchs =
        !module->only_loaded_by_owner && text_equal(library_framework(module->owner), "torch");
    if (!sm)
        fix_advise(fix, "Use a build that has code for this GPU.");
    else if (module->made_at_run_time)
        fix_advise(fix,
                   "Have the program compile for sm_%u, and clear any cache of kernels that it "
                   "made on another machine.",
                   sm);
    else if (is_torchs && torch && fix_replace_torch(fix, torch, fix->trace))
        return;
    else if (is_torchs || maybe(file, component))
        fix->otherwise = text_format("Install a build that has sm_%u, made%s.", sm, with_cuda);
    else if (file && any_of(needed, file->needed, text_equal(library_framework(needed), "torch")))
        fix_advise(fix,
                   "Install a build of it that has sm_%u, or rebuild it from a clean tree with "
                   "TORCH_CUDA_ARCH_LIST=%u.%u.",
                   sm, sm / 10, sm % 10);
    else
        fix_advise(fix,
                   "Use a build that has sm_%1$u, or rebuild it%2$s: `nvcc -gencode "
                   "arch=compute_%1$u,code=sm_%1$u`.",
                   sm, with_cuda);
}

/* False unless a switch kept the driver from code that would have run. */
static bool explain_forced_jit(struct finding *finding, const struct refusal *refusal,
                               enum finding_id id)
{
    const char *variable = forced_jit_switch(finding->trace, refusal->module);
    if (!variable)
        return false;
    finding_add(finding, id, refusal->harm,
                "%s makes the driver ignore the only code in %s that it can use.", variable,
                refusal->owner);
    finding_concerns(finding, SUBJECT_TOPIC, variable);
    fix_switch_off(&finding->fix, variable);
    return true;
}

static void explain_no_image(struct finding *finding, const struct refusal *refusal)
{
    const struct gpu_module *module = refusal->module;
    if (explain_forced_jit(finding, refusal, FINDING_NO_KERNEL_IMAGE))
        return;
    finding_add(finding, FINDING_NO_KERNEL_IMAGE, refusal->harm, "%s %s no code that runs on %s.",
                refusal->owner, module->only_loaded_by_owner ? "loaded a module with" : "has",
                refusal->gpu);
    if (module->images.count)
        finding_because(finding, "It was built for other GPUs: %s.",
                        text_join(&module->images, ", "));
    fix_native_code(&finding->fix, module);
    finding->innocent = "the driver, and which copy of the CUDA runtime loaded";
}

static void explain_new_ptx(struct finding *finding, const struct refusal *refusal)
{
    const char *needed = refusal->ptx_cuda ? text_format("CUDA %s", refusal->ptx_cuda) : NULL;
    const char *limit = refusal->driver_cuda;
    if (explain_forced_jit(finding, refusal, FINDING_PTX_TOO_NEW))
        return;
    finding_add(finding, FINDING_PTX_TOO_NEW, refusal->harm,
                "%s has kernels from %s, which %s cannot compile.", refusal->owner,
                text_or(needed, "a newer CUDA"), refusal->driver);
    finding_because(finding,
                    "It has no ready code for %s, only PTX, which the driver has to finish.",
                    refusal->gpu);
    fix_native_code(&finding->fix, refusal->module);
    fix_advise(&finding->fix, "A compiler of %s would also do, or a driver for %s.",
               limit ? text_format("CUDA %s or older", limit) : "the driver's CUDA version",
               text_or(needed, "a newer one"));
}

static void explain_new_packing(struct finding *finding, const struct refusal *refusal)
{
    const char *limit = refusal->driver_cuda;
    finding_add(finding, FINDING_DRIVER_TOO_OLD, refusal->harm,
                "%s has GPU code in a form that %s is too old to read.", refusal->owner,
                refusal->driver);
    fix_advise(&finding->fix, "Use a build of it for %s, or have the driver upgraded.",
               limit ? text_format("CUDA %s or older", limit) : "an older CUDA");
    if (!optional_is(refusal->module->result, RESULT_INVALID_IMAGE))
        return;
    finding_because(finding, "It is compressed with zstd, which needs driver %s or later.",
                    driver_branch_for_cuda(FIRST_CUDA_WITH_ZSTD));
    fix_advise(&finding->fix, "If you build it, leave out nvcc's --compress-mode.");
}

/* The driver does not say what is wrong, and programs are known to recover. */
static void add_invalid(struct finding *finding, const struct refusal *refusal, const char *verb)
{
    finding_add(finding, FINDING_GPU_CODE_INVALID,
                refusal->harm == HARM_DOUBTFUL ? HARM_DOUBTFUL : HARM_GRAVE,
                "The driver cannot %s GPU code %s %s.", verb,
                refusal->module->only_loaded_by_owner ? "loaded by" : "in", refusal->owner);
}

static void explain_invalid_image(struct finding *finding, const struct refusal *refusal)
{
    const struct gpu_module *module = refusal->module;
    add_invalid(finding, refusal, "read");
    if (module->images.count)
        finding_because(finding, "It may be damaged, or from a newer CUDA than %s knows.",
                        refusal->driver);
    else
        finding_because(finding, "It does not begin as GPU code does: it may be empty or damaged.");
    bool is_installed = !module->only_loaded_by_owner && trace_owner(finding->trace, module->owner);
    fix_advise(&finding->fix, "%s a CUDA that is no newer than the driver's.",
               is_installed ? "Install it again, or take a build for"
                            : "Clear the program's cache of kernels, or build them again, with");
}

static void explain_invalid_ptx(struct finding *finding, const struct refusal *refusal)
{
    add_invalid(finding, refusal, "compile");
    finding_because(finding, "Its PTX has a mistake, or asks for more than %s has.", refusal->gpu);
    if (refusal->module->made_at_run_time)
        fix_advise(&finding->fix, "Run `ptxas -arch=%s` on that PTX to see the reason.",
                   text_or(refusal->module->gpu, "sm_NN"));
    else
        fix_native_code(&finding->fix, refusal->module);
}

static void explain_no_jit(struct finding *finding, const struct refusal *refusal)
{
    const struct trace *trace = finding->trace;
    bool is_disabled = optional_is(refusal->module->result, RESULT_JIT_DISABLED);
    const char *variable = driver_has_switch(trace->driver, "CUDA_DISABLE_JIT")
                               ? "CUDA_DISABLE_JIT"
                               : "CUDA_DISABLE_PTX_JIT";
    finding_add(finding, FINDING_JIT_UNAVAILABLE, refusal->harm,
                "%s needs the driver to compile its kernels, and %s.", refusal->owner,
                is_disabled ? text_format("%s forbids that", variable)
                            : "the driver cannot find its compiler");
    finding_because(finding, "The driver took no ready code of it for %s.", refusal->gpu);
    finding_concerns(finding, SUBJECT_TOPIC, "the driver's JIT cannot run");
    if (is_disabled) {
        fix_switch_off(&finding->fix, variable);
        return;
    }
    finding->fault.loads = those_of(
        load, trace->loads, load->failed && text_starts_with(path_name(load->name), "libnvidia-"));
    fix_advise(&finding->fix,
               "Put the libnvidia-ptxjitcompiler.so.1 of %s on the search path, "
               "beside libcuda. A container gets it with the `compute` driver capability.",
               driver_label(trace->driver));
}

static const struct answer {
    enum driver_result result;
    enum finding_id id;
    const char *messages;
    void (*explain)(struct finding *, const struct refusal *);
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
    int64_t predicted = module->chosen ? RESULT_PTX_TOO_NEW : RESULT_NO_KERNEL_IMAGE;
    return module->result.known ? module->result.value : predicted;
}

/* NVIDIA's libraries, and programs that compile, fall back on another image. */
static enum harm harm_of(const struct trace *trace, const struct gpu_module *failed)
{
    bool is_nvidias = library_component(failed->owner) != NULL;
    if (any_of(other, ending_of(trace)->gpu_modules,
               other->process == failed->process && text_equal(other->owner, failed->owner) &&
                   other->outcome != OUTCOME_FAILED && other->outcome != OUTCOME_UNUSED))
        return failed->made_at_run_time || is_nvidias ? HARM_DOUBTFUL : HARM_GRAVE;
    return failed->observed && !is_nvidias ? HARM_FATAL : HARM_GRAVE;
}

static void report_module(const struct trace *trace, struct finding *finding,
                          const struct answer *answer, const struct gpu_module *module)
{
    const char *cuda = maybe(trace->driver, cuda_version), *driver = driver_label(trace->driver);
    const char *isa = module->ptx_isa;
    struct refusal refusal = {
        module,
        harm_of(trace, module),
        module_owner_name(trace, module),
        gpu_label(trace, module->gpu),
        cuda ? text_format("%s (CUDA %s)", driver, cuda) : driver,
        cuda,
        isa ? ptx_isa_cuda_version((unsigned)version_part(isa, 0), (unsigned)version_part(isa, 1))
            : NULL};
    /* A driver that predates zstd calls such code invalid. So, before CUDA 11.1, with new PTX. */
    if (answer->result == RESULT_INVALID_IMAGE && module->refused_zstd &&
        driver_precedes(&refusal, FIRST_CUDA_WITH_ZSTD))
        explain_new_packing(finding, &refusal);
    else if (answer->result == RESULT_INVALID_PTX && driver_precedes(&refusal, refusal.ptx_cuda))
        explain_new_ptx(finding, &refusal);
    else
        answer->explain(finding, &refusal);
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
    const struct gpu_compiler *maker =
        first_of(each, trace->gpu_compilers, text_equal(each->path, module->compiler));
    if (maker)
        finding->how = text_format("%s made it: %s.", compiler_label(maker), maker->path);
    /* Predictions are suspects for one failure. */
    const char *culprit = module->observed ? text_or(module->compiler, module->owner) : NULL;
    finding_concerns(finding, SUBJECT_TOPIC,
                     text_format(TOPIC_KERNEL_FAILED ": %s", text_or(culprit, "")));
}

void rule_code_refused(const struct trace *trace, struct finding *finding)
{
    const char *arch = maybe(list_first(&trace->gpus), arch);
    array_each (answer, answers) {
        gpu_module_list refused =
            those_of(module, ending_of(trace)->gpu_modules,
                     module->outcome == OUTCOME_FAILED && result_of(module) == answer->result);
        list_each (module, &refused)
            report_module(trace, finding, answer, module);
        const struct run_error *error = ending_error_matching(trace, answer->messages);
        if (refused.count || !error || !answer->unseen || !driver_in_use(trace))
            continue;
        /* The module was loaded out of sight, by a library's own runtime. */
        finding_add(finding, answer->id, HARM_FATAL, "A kernel %s %s.", answer->unseen,
                    gpu_label(trace, arch));
        finding->fault.error = error;
        finding_because(finding, "No load was seen to fail, so which library holds it is unknown.");
        fix_advise(&finding->fix,
                   "Find the library with `cudatrace inspect --gpu %s` on the environment, and "
                   "install a build of it for this GPU.",
                   text_or(arch, "sm_NN"));
    }
}
