/* The nvcc that torch compiles extensions with. It plays no part in any other run. */
#include "rules/build/build.h"

/* From torch.utils.cpp_extension. */
#define VERSION_CHECK_MESSAGE "The detected CUDA version"
#define TOOLKIT_MESSAGES "*detected?CUDA?version* *CUDA_HOME?environment?variable* *bin/nvcc*"

/* setuptools turns a missing nvcc into a plain exit, which leaves only the source to go by. */
static bool tried_to_compile(const struct trace *trace)
{
    const struct ending *ending = ending_of(trace);
    return trace->build_tools->compiled || ending_error_matching(trace, TOOLKIT_MESSAGES) ||
           (ending->failed && any_of(intent, trace->intents, intent->kind == INTENT_BUILDS_CUDA) &&
            (ending->mystery >= MYSTERY_VAGUE ||
             text_ends_with(maybe(ending->root, file), "/cpp_extension.py")));
}

static const char *choice_in_words(const struct build_tools *tools)
{
    const char *home = tools->cuda_home, *result = tools->nvcc ? "" : ", which has no bin/nvcc";
    if (!home)
        return "CUDA_HOME is not set, PATH has no nvcc, and there is no /usr/local/cuda.";
    if (text_equal(tools->chosen_by, "PATH"))
        return text_format("torch takes %s, from the first nvcc on PATH.", home);
    if (text_starts_with(tools->chosen_by, "CUDA_"))
        return text_format("torch takes %s, from %s%s.", home, tools->chosen_by, result);
    return text_format("With no CUDA_HOME and no nvcc on PATH, torch takes %s%s.", home, result);
}

/* pip and uv build in a throwaway environment with the newest torch, unless told not to. */
static void report_isolated(struct finding *finding, const struct run_error *error)
{
    finding_add(finding, FINDING_TOOLKIT_MISMATCH, HARM_FATAL,
                "The installer built against a torch of its own, which this nvcc does not suit.");
    finding->fault.error = error;
    finding_because(finding,
                    "It fetched that torch into a temporary environment, and left yours aside.");
    finding_evidence(finding, "The check that failed is in %s", error->file);
    build_fix_isolation(&finding->fix, error->process);
    finding->innocent = "the driver";
}

static void check_nvcc(const struct trace *trace, struct finding *finding,
                       const struct build_tools *tools, const struct run_error *refusal)
{
    const struct framework *torch = trace_framework_at(trace, tools->torch);
    const char *cuda = version_truncate(maybe(torch, built_for_cuda), 2);
    bool has_nvcc = tools->nvcc || tools->compiled;
    /* nvcc's own answer, as torch quotes it, is better than what its files say. */
    const char *version =
        version_truncate(text_after(maybe(refusal, message), VERSION_CHECK_MESSAGE " ("), 2)
            ?: version_truncate(tools->compiled ? tools->nvcc_run_version : tools->nvcc_version, 2);
    if (!cuda || (has_nvcc && (!version || version_part(version, 0) == version_part(cuda, 0))))
        return;
    if (!tried_to_compile(trace)) {
        finding_add(finding, FINDING_TOOLKIT_MISMATCH, HARM_NONE,
                    "%s. That matters only if you compile extensions.",
                    tools->nvcc ? text_format("The nvcc that torch would use is %s", version)
                                : "torch would find no nvcc");
        list_push(&finding->evidence, choice_in_words(tools));
        return;
    }
    /* nvcc of another major mostly compiles for torch all the same. A compiler that got as far as
     * reading the source may well have found a mistake in it. */
    bool read_source = any_of(failure, build_failures(trace), failure->host.path) ||
                       ending_error_matching(trace, COMPILER_ERRORS);
    finding_add(finding, FINDING_TOOLKIT_MISMATCH,
                has_nvcc && !refusal && read_source ? HARM_LATENT : HARM_GRAVE,
                "%s needs the nvcc of CUDA %s to compile an extension, and %s.",
                framework_label(torch), cuda,
                has_nvcc ? text_format("got that of %s", version) : "found none");
    finding->fault.signs = has_nvcc ? "*detected?CUDA?version*" : TOOLKIT_MESSAGES;
    list_push(&finding->because, choice_in_words(tools));
    if (tools->compiled)
        finding_because(finding, "The build ran %s on %s.", tools->nvcc_run, tools->compiled);
    finding->how = "torch comes with CUDA's libraries, but not with its compiler.";
    finding->innocent = "the driver, and the CUDA version that nvidia-smi shows";
    finding_concerns(finding, SUBJECT_FILE, tools->nvcc_run);
    build_fix_toolkit(&finding->fix, cuda, false);
}

void rule_toolkit_mismatch(const struct trace *trace, struct finding *finding)
{
    const struct run_error *refusal = ending_error_with(trace, VERSION_CHECK_MESSAGE);
    if (refusal && path_is_of_isolated_build(refusal->file))
        report_isolated(finding, refusal);
    else if (trace->build_tools)
        check_nvcc(trace, finding, trace->build_tools, refusal);
}
