/* The nvcc that torch compiles extensions with. It plays no part in any other run. */
#include "base/text.h"
#include "base/version.h"
#include "knowledge/build_tools.h"
#include "rules/build/build.h"
#include "trace/torch.h"
#include "words/packages.h"

/* From torch.utils.cpp_extension. */
#define VERSION_CHECK_MESSAGE "The detected CUDA version"
#define TOOLKIT_MESSAGES "*detected?CUDA?version* *CUDA_HOME?environment?variable* *bin/nvcc*"

/* setuptools turns a missing nvcc into a plain exit, which leaves only the source to go by. */
static bool tried_to_compile(const struct trace *trace)
{
    const struct run_error *error = ending_of(trace)->root;
    if (trace->build_tools->compiled || ending_error_matching(trace, TOOLKIT_MESSAGES))
        return true;
    list_each (intent, &trace->intents)
        if (intent->kind == INTENT_BUILDS_CUDA && ending_of(trace)->failed)
            return ending_of(trace)->mystery >= MYSTERY_VAGUE ||
                   (error && text_ends_with(error->file, "/cpp_extension.py"));
    return false;
}

/* nvcc of another major mostly compiles for torch all the same. A compiler that got as far as
 * reading the source may well have found a mistake in it. */
static bool source_may_be_at_fault(const struct trace *trace)
{
    failed_compile_list failures = build_failures(trace);
    list_each (failure, &failures)
        if (failure->host.path)
            return true;
    return ending_error_matching(trace, COMPILER_ERRORS);
}

static const char *choice_in_words(const struct build_tools *tools)
{
    if (!tools->cuda_home)
        return "CUDA_HOME is not set, PATH has no nvcc, and there is no /usr/local/cuda.";
    const char *result = tools->nvcc ? "" : ", which has no bin/nvcc";
    if (text_equal(tools->chosen_by, "PATH"))
        return text_format("torch takes %s, from the first nvcc on PATH.", tools->cuda_home);
    if (text_starts_with(tools->chosen_by, "CUDA_"))
        return text_format("torch takes %s, from %s%s.", tools->cuda_home, tools->chosen_by,
                           result);
    return text_format("With no CUDA_HOME and no nvcc on PATH, torch takes %s%s.", tools->cuda_home,
                       result);
}

static void add_note(finding_list *findings, const struct build_tools *tools, const char *version)
{
    struct finding *finding =
        finding_add(findings, FINDING_TOOLKIT_MISMATCH, HARM_NONE,
                    "%s. That matters only if you compile extensions.",
                    tools->nvcc ? text_format("The nvcc that torch would use is %s", version)
                                : "torch would find no nvcc");
    finding_evidence(finding, "%s", choice_in_words(tools));
}

/* pip and uv build in a throwaway environment with the newest torch, unless told not to. */
static bool check_isolated_build(const struct trace *trace, finding_list *findings)
{
    const struct run_error *error = ending_error_with(trace, VERSION_CHECK_MESSAGE);
    if (!error || !path_is_of_isolated_build(error->file))
        return false;
    struct finding *finding = finding_add(
        findings, FINDING_TOOLKIT_MISMATCH, HARM_FATAL,
        "The installer built against a torch of its own, which this nvcc does not suit.");
    finding->fault.error = error;
    finding_because(finding,
                    "It fetched that torch into a temporary environment, and left yours aside.");
    finding_evidence(finding, "The check that failed is in %s", error->file);
    build_fix_isolation(trace, &finding->fix, error->process);
    finding->innocent = "the driver";
    return true;
}

void rule_toolkit_mismatch(const struct trace *trace, finding_list *findings)
{
    if (check_isolated_build(trace, findings))
        return;
    const struct build_tools *tools = trace->build_tools;
    const struct framework *torch = tools ? trace_framework_at(trace, tools->torch) : NULL;
    const char *cuda = torch ? version_truncate(torch->built_for_cuda, 2) : NULL;
    if (!cuda)
        return;
    bool has_nvcc = tools->nvcc || tools->compiled;
    const char *version =
        version_truncate(tools->compiled ? tools->nvcc_run_version : tools->nvcc_version, 2);
    /* nvcc's own answer, as torch quotes it, is better than what its files say. */
    const struct run_error *refusal = ending_error_with(trace, VERSION_CHECK_MESSAGE);
    if (refusal)
        version = text_or(
            version_truncate(text_after(refusal->message, VERSION_CHECK_MESSAGE " ("), 2), version);
    if (has_nvcc && (!version || version_part(version, 0) == version_part(cuda, 0)))
        return;
    if (!tried_to_compile(trace)) {
        add_note(findings, tools, version);
        return;
    }
    bool may_be_innocent = has_nvcc && !refusal && source_may_be_at_fault(trace);
    struct finding *finding = finding_add(
        findings, FINDING_TOOLKIT_MISMATCH, may_be_innocent ? HARM_LATENT : HARM_GRAVE,
        "%s needs the nvcc of CUDA %s to compile an extension, and %s.", framework_label(torch),
        cuda, has_nvcc ? text_format("got that of %s", version) : "found none");
    finding->fault.signs = has_nvcc ? "*detected?CUDA?version*" : TOOLKIT_MESSAGES;
    finding_because(finding, "%s", choice_in_words(tools));
    if (tools->compiled)
        finding_because(finding, "The build ran %s on %s.", tools->nvcc_run, tools->compiled);
    finding->how = "torch comes with CUDA's libraries, but not with its compiler.";
    finding->innocent = "the driver, and the CUDA version that nvidia-smi shows";
    finding_concerns(finding, SUBJECT_FILE, tools->nvcc_run);
    build_fix_toolkit(trace, &finding->fix, cuda, false);
}
