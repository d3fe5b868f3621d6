/* The nvcc that torch compiles extensions with. It plays no part in any other run. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "rules/packages/python_words.h"
#include "rules/rule.h"
#include "trace/torch.h"

/* conda-forge has had nvcc, and the toolkit in parts, since this CUDA. */
#define FIRST_CUDA_ON_CONDA_FORGE "12"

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

static const struct toolkit *suitable_toolkit(const struct trace *trace, const char *cuda)
{
    const struct toolkit *best = NULL;
    list_each (toolkit, &trace->toolkits)
        if (toolkit->nvcc && text_equal(toolkit->nvcc, path_join(toolkit->root, "bin/nvcc")) &&
            version_part(toolkit->version, 0) == version_part(cuda, 0) &&
            (!best || version_has_prefix(toolkit->version, cuda)))
            best = toolkit;
    return best;
}

static void add_fix(const struct trace *trace, struct finding *finding, const char *cuda)
{
    const struct toolkit *toolkit = suitable_toolkit(trace, cuda);
    if (toolkit) {
        fix_set_variable(&finding->fix, "CUDA_HOME", toolkit->root);
        return;
    }
    const char *conda = trace->build_tools->conda;
    const char *prefix = path_join(trace->run.home, text_format("cuda-toolkit-%s", cuda));
    if (version_compare(cuda, FIRST_CUDA_ON_CONDA_FORGE) < 0 || !conda || !trace->run.home) {
        finding->fix.advice = text_format(
            "Point CUDA_HOME at a CUDA %s toolkit. Without root, load your cluster's module for "
            "it, or make one: conda create -p %s -c nvidia/label/cuda-%s.0 cuda-toolkit",
            cuda, escape_for_shell(prefix), cuda);
        return;
    }
    fix_run(&finding->fix, "%s create -y -p %s -c conda-forge cuda-nvcc cuda-libraries-dev %s",
            escape_for_shell(conda), escape_for_shell(prefix),
            escape_for_shell(text_format("cuda-version=%s", cuda)));
    fix_set_variable(&finding->fix, "CUDA_HOME", prefix);
    /* conda keeps the headers where only nvcc, and not the C++ compiler, would look. */
    const char *target = text_equal(trace->run.machine, "aarch64") ? "sbsa" : "x86_64";
    fix_set_variable(&finding->fix, "CUDA_INC_PATH",
                     text_format("%s/targets/%s-linux/include", prefix, target));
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
    if (!error || !text_matches_any(error->file, "*/pip-build-env-* */builds-v[0-9]*"))
        return false;
    struct finding *finding = finding_add(
        findings, FINDING_TOOLKIT_MISMATCH, HARM_FATAL,
        "The installer built against a torch of its own, which this nvcc does not suit.");
    finding->fault.error = error;
    finding_because(finding,
                    "It fetched that torch into a temporary environment, and left yours aside.");
    finding_evidence(finding, "The check that failed is in %s", error->file);
    finding->fix.advice =
        "Install again with --no-build-isolation, so that the build uses your torch.";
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
    struct finding *finding = finding_add(
        findings, FINDING_TOOLKIT_MISMATCH, HARM_GRAVE,
        "%s needs the nvcc of CUDA %s to compile an extension, and %s.", framework_label(torch),
        cuda, has_nvcc ? text_format("got that of %s", version) : "found none");
    finding->fault.signs = TOOLKIT_MESSAGES;
    finding_because(finding, "%s", choice_in_words(tools));
    if (tools->compiled)
        finding_because(finding, "The build ran %s on %s.", tools->nvcc_run, tools->compiled);
    finding->how = "torch comes with CUDA's libraries, but not with its compiler.";
    finding->innocent = "the driver, and the CUDA version that nvidia-smi shows";
    finding_concerns(finding, SUBJECT_FILE, tools->nvcc_run);
    add_fix(trace, finding, cuda);
}
