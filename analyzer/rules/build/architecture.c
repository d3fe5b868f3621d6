/* The GPUs that a build compiles for: one that its nvcc does not know, or none at all. */
#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/targets.h"
#include "rules/build/build.h"
#include "words/packages.h"
#include "words/phrases.h"

#define ARCH_LIST "TORCH_CUDA_ARCH_LIST"

/* What nvcc says when it stops at "90a". */
struct refusal {
    string_list refused;
    const char *needs;      /* the first CUDA that knows all that are too new */
    const char *dropped_in; /* the first that lacks one of the others */
};

static struct gpu_image target_of(const char *architecture)
{
    char *suffix;
    struct gpu_image target = {.sm = (uint32_t)strtoul(architecture, &suffix, 10)};
    if (*suffix)
        target.variant = *suffix == 'a' ? GPU_VARIANT_EXACT : GPU_VARIANT_FAMILY;
    return target;
}

/* nvcc's own list has no suffixes, and releases before 11.1 have none to give. */
static struct refusal refusal_of(const struct failed_compile *failure)
{
    struct refusal refusal = {0};
    const char *cuda = failure->nvcc_version;
    const string_list *known = &failure->known_architectures;
    list_each (architecture, &failure->architectures) {
        struct gpu_image target = target_of(architecture);
        const char *first = target_first_cuda(target), *dropped = target_dropped_in(target.sm);
        bool is_early = cuda && first && version_compare(cuda, first) < 0;
        bool is_late = cuda && dropped && version_compare(cuda, dropped) >= 0;
        bool is_listed = strings_contain(known, text_format("%u", target.sm));
        if (known->count ? is_listed && !(is_early && target.variant) : !is_early && !is_late)
            continue;
        list_push(&refusal.refused, text_format("sm_%s", architecture));
        if (is_early && version_compare(first, refusal.needs) > 0)
            refusal.needs = first;
        if (is_late && (!refusal.dropped_in || version_compare(dropped, refusal.dropped_in) < 0))
            refusal.dropped_in = dropped;
    }
    return refusal;
}

/* "8.6+PTX" and "86-real" are sm_86. */
static const char *architecture_in_list(const char *entry)
{
    string_list words = text_words(entry, "+-");
    return text_format("sm_%s", text_replace(text_or(list_first(&words), ""), ".", ""));
}

/* The variable that asked for a refused one, and in `rest` its other entries. */
static const char *asking_variable(const struct trace *trace, const struct refusal *refusal,
                                   string_list *rest)
{
    static const char *const variables[] = {ARCH_LIST, "CUDAARCHS"};
    array_each (variable, variables) {
        string_list entries = text_words(variables_get(&trace->run.environment, *variable), "; ");
        *rest = (string_list){0};
        list_each (entry, &entries)
            if (!strings_contain(&refusal->refused, architecture_in_list(entry)))
                list_push(rest, entry);
        if (rest->count < entries.count)
            return *variable;
    }
    return NULL;
}

static bool machine_has_one_of(const struct trace *trace, const string_list *architectures)
{
    list_each (gpu, &trace->gpus)
        if (strings_contain(architectures, gpu->arch))
            return true;
    return false;
}

static void add_fix(const struct trace *trace, struct finding *finding,
                    const struct failed_compile *failure, const struct refusal *refusal)
{
    string_list rest;
    const char *variable = asking_variable(trace, refusal, &rest);
    const char *names = phrase_list(&refusal->refused, 3);
    const struct framework *torch = build_torch(trace, failure->process);
    bool is_needed = machine_has_one_of(trace, &refusal->refused) || (variable && !rest.count);
    if (variable)
        finding_because(finding, "%s asks for %s.", variable, names);
    else
        finding_because(finding, "The build asks %s for %s when it compiles %s.", failure->nvcc,
                        names, path_name(failure->source));

    if (is_needed && refusal->needs && torch &&
        version_part(torch->built_for_cuda, 0) == version_part(refusal->needs, 0)) {
        build_fix_toolkit(trace, &finding->fix,
                          version_compare(torch->built_for_cuda, refusal->needs) > 0
                              ? version_truncate(torch->built_for_cuda, 2)
                              : refusal->needs,
                          true);
        return;
    }
    if (variable && !is_needed)
        fix_set_variable(&finding->fix, variable, text_join(&rest, ";"));
    else if (!machine_has_one_of(trace, &refusal->refused))
        fix_advise(&finding->fix, "Name only the GPUs that you use in %s.",
                   text_or(variable,
                           "the project's -gencode or -arch flags, or CMAKE_CUDA_ARCHITECTURES"));
    if (refusal->needs || refusal->dropped_in)
        fix_advise(&finding->fix, "To compile for %s, use a toolkit %s CUDA %s.", names,
                   refusal->needs ? "of at least" : "from before",
                   text_or(refusal->needs, refusal->dropped_in));
}

/* nvcc reads its options before it starts anything. */
static void check_nvcc(const struct trace *trace, finding_list *findings,
                       const struct failed_compile *failure)
{
    struct refusal refusal = failure->stage ? (struct refusal){0} : refusal_of(failure);
    if (!refusal.refused.count)
        return;
    const char *reason = refusal.dropped_in
                             ? text_format(", which CUDA %s dropped", refusal.dropped_in)
                         : refusal.needs ? text_format(", which needs CUDA %s", refusal.needs)
                                         : "";
    struct finding *finding = finding_add(
        findings, FINDING_ARCHITECTURE_UNSUPPORTED, build_harm(trace, failure),
        "%s cannot compile for %s%s.", build_nvcc_label(failure), phrase_list(&refusal.refused, 3),
        refusal.needs && refusal.dropped_in ? "" : reason);
    finding->innocent = "your source, and the driver";
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
    add_fix(trace, finding, failure, &refusal);
}

/* Raised by the function that turns TORCH_CUDA_ARCH_LIST, or else the GPUs, into flags. */
static const struct run_error *error_of_torchs_list(const struct trace *trace)
{
    list_each (error, &ending_of(trace)->errors)
        list_each (frame, &error->frames)
            if (text_equal(frame->function, "_get_cuda_arch_flags"))
                return error;
    return NULL;
}

void rule_architecture_unsupported(const struct trace *trace, finding_list *findings)
{
    failed_compile_list failures = build_failures(trace);
    list_each (failure, &failures)
        check_nvcc(trace, findings, failure);

    const struct run_error *error = error_of_torchs_list(trace);
    const char *entry =
        error ? text_before(text_after(error->message, "Unknown CUDA arch ("), ")") : NULL;
    const struct framework *torch = entry ? build_torch(trace, error->process) : NULL;
    if (!torch)
        return;
    struct finding *finding =
        finding_add(findings, FINDING_ARCHITECTURE_UNSUPPORTED, HARM_FATAL,
                    "%s cannot compile an extension for the architecture \"%s\".",
                    framework_label(torch), entry);
    finding->fault.error = error;
    finding_because(finding, "It takes the architectures from " ARCH_LIST
                             ", or else from the GPUs, and knows only those of its own day.");
    fix_advise(
        &finding->fix,
        "Write " ARCH_LIST
        " as \"8.0;9.0+PTX\", with ones that this torch knows. A newer GPU needs a newer torch.");
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
}

/* The machine's own GPUs, or else all from Ampere on that the nvcc knows. */
static void add_list_fix(const struct trace *trace, struct fix *fix)
{
    string_list entries = {0};
    list_each (gpu, &trace->gpus) {
        unsigned sm = target_of(text_or(text_after(gpu->arch, "sm_"), "")).sm;
        strings_push_unique(&entries, sm ? text_format("%u.%u", sm / 10, sm % 10) : NULL);
    }
    if (entries.count) {
        fix_set_variable(fix, ARCH_LIST, text_join(&entries, ";"));
        return;
    }
    const char *cuda = trace->build_tools ? trace->build_tools->nvcc_version : NULL;
    bool knows_hopper = version_compare(cuda, target_first_cuda(target_of("90"))) >= 0;
    fix_set_variable(fix, ARCH_LIST, knows_hopper ? "8.0;9.0+PTX" : "8.0+PTX");
    fix_advise(fix, "That runs on an A100, an RTX 30 and all that came later. Add 7.5 for a T4.");
}

void rule_architecture_unset(const struct trace *trace, finding_list *findings)
{
    const struct run_error *error = error_of_torchs_list(trace);
    if (!error || text_contains(error->message, "Unknown CUDA arch") ||
        !text_is_empty(variables_get(&trace->run.environment, ARCH_LIST)))
        return;
    struct finding *finding =
        finding_add(findings, FINDING_ARCHITECTURE_UNSET, HARM_FATAL,
                    "torch does not know which GPU to compile for: it sees none, and " ARCH_LIST
                    " is not set.");
    finding->fault.error = error;
    finding_because(finding, "Without that list, torch compiles an extension for the GPUs that it "
                             "sees. A login node or a `docker build` has none.");
    finding->innocent = "your source, and nvcc";
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_NO_GPU);
    add_list_fix(trace, &finding->fix);
}
