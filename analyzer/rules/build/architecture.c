/* The GPUs that a build compiles for: one that its nvcc does not know, or none at all. */
#include <stdlib.h>

#include "knowledge/targets.h"
#include "rules/build/build.h"

#define ARCH_LIST "TORCH_CUDA_ARCH_LIST"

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
    return text_format("sm_%s", text_replace(text_slice(entry, strcspn(entry, "+-")), ".", ""));
}

/* The variable that asked for a refused one, and its other entries. */
static const char *asking_variable(const struct trace *trace, const string_list *refused,
                                   string_list *rest)
{
    static const char *const variables[] = {ARCH_LIST, "CUDAARCHS"};
    array_each (variable, variables) {
        string_list entries = text_words(variables_get(&trace->run.environment, *variable), "; ");
        *rest = those_of(entry, entries, !strings_contain(refused, architecture_in_list(entry)));
        if (rest->count < entries.count)
            return *variable;
    }
    return NULL;
}

static void explain(const struct trace *trace, struct finding *finding,
                    const struct failed_compile *failure, const struct refusal *refusal)
{
    string_list rest;
    const char *variable = asking_variable(trace, &refusal->refused, &rest);
    const char *needs = refusal->needs;
    const char *names = phrase_list(&refusal->refused, MOST_NAMED);
    const char *torchs =
        version_truncate(maybe(build_torch(trace, failure->process), built_for_cuda), 2);
    bool is_here = any_of(gpu, trace->gpus, strings_contain(&refusal->refused, gpu->arch));
    bool is_needed = is_here || (variable && !rest.count);
    if (variable)
        finding_because(finding, "%s asks for %s.", variable, names);
    else
        finding_because(finding, "The build asks %s for %s when it compiles %s.", failure->nvcc,
                        names, path_name(failure->source));
    if (is_needed && needs && version_part(torchs, 0) == version_part(needs, 0)) {
        build_fix_toolkit(&finding->fix, version_compare(torchs, needs) > 0 ? torchs : needs, true);
        return;
    }
    if (variable && !is_needed)
        fix_set_variable(&finding->fix, variable, text_join(&rest, ";"));
    else if (!is_here)
        fix_advise(&finding->fix, "Name only the GPUs that you use in %s.",
                   variable
                       ?: "the project's -gencode or -arch flags, or CMAKE_CUDA_ARCHITECTURES");
    if (needs || refusal->dropped_in)
        fix_advise(&finding->fix, "To compile for %s, use a toolkit %s CUDA %s.", names,
                   needs ? "of at least" : "from before", text_or(needs, refusal->dropped_in));
}

/* nvcc reads its options before it starts anything. */
RULE(rule_architecture_unsupported, failure, build_failures(trace))
{
    struct refusal refusal = refusal_of(failure);
    if (failure->stage || !refusal.refused.count)
        return;
    const char *reason = !refusal.needs == !refusal.dropped_in ? ""
                         : refusal.needs
                             ? text_format(", which needs CUDA %s", refusal.needs)
                             : text_format(", which CUDA %s dropped", refusal.dropped_in);
    build_finding_add(finding, FINDING_ARCHITECTURE_UNSUPPORTED, build_harm(trace, failure),
                      "%s cannot compile for %s%s.", build_nvcc_label(failure),
                      phrase_list(&refusal.refused, MOST_NAMED), reason);
    finding->innocent = "your source, and the driver";
    explain(trace, finding, failure, &refusal);
}

/* The machine's own GPUs, or else all from Ampere on that the nvcc knows. */
static void fix_list(const struct trace *trace, struct fix *fix)
{
    string_list entries = {0};
    list_each (gpu, &trace->gpus) {
        unsigned sm = target_of(text_or(text_after(gpu->arch, "sm_"), "")).sm;
        strings_push_unique(&entries, sm ? text_format("%u.%u", sm / 10, sm % 10) : NULL);
    }
    bool knows_hopper = version_compare(maybe(trace->build_tools, nvcc_version),
                                        target_first_cuda(target_of("90"))) >= 0;
    const char *usual = knows_hopper ? "8.0;9.0+PTX" : "8.0+PTX";
    fix_set_variable(fix, ARCH_LIST, entries.count ? text_join(&entries, ";") : usual);
    if (!entries.count)
        fix->advice = "That runs on an A100, an RTX 30 and all that came later. Add 7.5 for a T4.";
}

/* An error in the function that turns TORCH_CUDA_ARCH_LIST, or else the GPUs, into flags. */
void rule_torchs_architectures(const struct trace *trace, struct finding *finding)
{
    const struct run_error *error =
        first_of(each, ending_of(trace)->errors,
                 any_of(frame, each->frames, text_equal(frame->function, "_get_cuda_arch_flags")));
    if (!error)
        return;
    const char *entry = text_before(text_after(error->message, "Unknown CUDA arch ("), ")");
    const struct framework *torch = build_torch(trace, error->process);
    if (entry && torch) {
        build_finding_add(finding, FINDING_ARCHITECTURE_UNSUPPORTED, HARM_FATAL,
                          "%s cannot compile an extension for the architecture \"%s\".",
                          framework_label(torch), entry);
        finding_because(finding, "It takes the architectures from " ARCH_LIST
                                 ", or else from the GPUs, and knows only those of its own day.");
        finding->fix.advice = "Write " ARCH_LIST " as \"8.0;9.0+PTX\", with ones that this torch "
                              "knows. A newer GPU needs a newer torch.";
    } else if (!error_holds(error, "Unknown CUDA arch") &&
               text_is_empty(variables_get(&trace->run.environment, ARCH_LIST))) {
        build_finding_add(
            finding, FINDING_ARCHITECTURE_UNSET, HARM_FATAL,
            "torch does not know which GPU to compile for: it sees none, and " ARCH_LIST
            " is not set.");
        finding_because(finding,
                        "Without that list, torch compiles an extension for the GPUs that it "
                        "sees. A login node or a `docker build` has none.");
        finding->innocent = "your source, and nvcc";
        finding_concerns(finding, SUBJECT_TOPIC, TOPIC_NO_GPU);
        fix_list(trace, &finding->fix);
    } else {
        return;
    }
    finding->fault.error = error;
}
