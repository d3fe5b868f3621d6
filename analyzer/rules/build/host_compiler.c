/* A gcc or clang that is too new for nvcc, or too old for torch. */
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/build_tools.h"
#include "rules/build/build.h"
#include "trace/torch.h"
#include "words/packages.h"

/* From torch.utils.cpp_extension: "The current installed version of g++ (13.2.0) is greater than
 * the maximum required version by CUDA 11.8. Please make sure to use an adequate version of g++
 * (>=6.0.0, <12.0)." */
#define TORCHS_CHECK "greater than the maximum required version by CUDA "

struct gcc_range {
    int oldest, newest; /* 0 for no bound */
};

static const char *installed_gcc(const struct trace *trace, struct gcc_range range)
{
    const struct host_compiler *best = NULL;
    if (trace->build)
        list_each (compiler, &trace->build->compilers)
            if (compiler->major && compiler->major >= range.oldest &&
                (!range.newest || compiler->major <= range.newest) &&
                (!best || compiler->major > best->major))
                best = compiler;
    return best ? best->path : NULL;
}

/* NVCC_APPEND_FLAGS also outranks a -ccbin that the build gives. */
static void add_fix(const struct trace *trace, struct fix *fix, struct gcc_range range,
                    const char *cuda)
{
    int major = range.newest && range.newest < SAFEST_GCC ? range.newest : SAFEST_GCC;
    const char *cxx = installed_gcc(trace, range);
    const char *prefix = cxx ? NULL
                             : build_fix_conda_folder(trace, fix, text_format("gcc-%d", major),
                                                      text_format("gxx=%d", major));
    if (!cxx && !prefix) {
        fix_advise(fix,
                   "Load your cluster's module for gcc %d, or install it (conda-forge has "
                   "gxx=%d), and name it in CC, CXX and nvcc's -ccbin.",
                   major, major);
        return;
    }
    cxx = text_or(cxx, text_format("%s/bin/g++", text_or(prefix, "")));
    build_fix_compiler_variables(fix, cxx);
    if (cuda && version_compare(cuda, FIRST_CUDA_WITH_APPEND_FLAGS) < 0)
        fix_advise(fix, "Where the build runs nvcc itself, give it -ccbin %s.",
                   escape_for_shell(cxx));
    else
        fix_set_variable(fix, "NVCC_APPEND_FLAGS", text_format("-ccbin %s", cxx));
}

static struct finding *add_too_new(finding_list *findings, enum harm harm, const char *nvcc,
                                   const char *family, int newest, int major)
{
    struct finding *finding =
        finding_add(findings, FINDING_HOST_COMPILER_UNSUITED, harm,
                    "%s takes %s %d at most, and got %s %d.", nvcc, family, newest, family, major);
    finding->innocent = "your source, and the driver";
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
    return finding;
}

static void check_torchs_refusal(const struct trace *trace, finding_list *findings)
{
    const struct run_error *error = ending_error_with(trace, TORCHS_CHECK);
    const char *bound = error ? text_after(text_after(error->message, TORCHS_CHECK), ", <") : NULL;
    if (!bound)
        return;
    bool is_inclusive = bound[0] == '=' || version_part(bound, 1) > 0;
    int newest = (int)version_part(bound + (bound[0] == '='), 0) - !is_inclusive;
    int major =
        (int)version_part(text_after(text_after(error->message, "installed version of "), " ("), 0);
    const char *cuda = version_truncate(text_after(error->message, TORCHS_CHECK), 2);
    bool is_clang = text_contains(error->message, "clang");
    if (!cuda || newest <= 0 || major <= newest)
        return;
    struct finding *finding = add_too_new(findings, HARM_FATAL, text_format("nvcc %s", cuda),
                                          is_clang ? "clang" : "gcc", newest, major);
    finding->fault.error = error;
    finding_because(finding, "torch checks the compiler in CXX, or else c++, before it builds.");
    if (!is_clang)
        add_fix(trace, &finding->fix, (struct gcc_range){0, newest}, cuda);
}

static void check_too_new(const struct trace *trace, finding_list *findings,
                          const struct failed_compile *failure)
{
    const struct host_compiler *host = &failure->host;
    if (!host->path || !failure->newest_host || host->major <= failure->newest_host)
        return;
    /* With the check waived, it may work, and the error may be the source's. */
    enum harm harm = build_harm(trace, failure);
    if (failure->host_check_waived && harm > HARM_LATENT)
        harm = HARM_LATENT;
    struct finding *finding = add_too_new(findings, harm, build_nvcc_label(failure), host->family,
                                          failure->newest_host, host->major);
    finding_because(finding, "nvcc hands %s to %s first%s.", path_name(failure->source), host->path,
                    failure->host_check_waived ? ", and was told not to check its version" : "");
    if (failure->host_check_waived)
        finding->innocent = NULL;
    finding_evidence(finding, "The limit is in crt/host_config.h of %s", failure->nvcc);
    if (text_equal(host->family, "gcc"))
        add_fix(trace, &finding->fix,
                (struct gcc_range){failure->includes_torch ? OLDEST_GCC_FOR_TORCH : 0,
                                   failure->newest_host},
                failure->nvcc_version);
    else
        fix_advise(&finding->fix, "Give nvcc a gcc, or clang %d or older, with -ccbin.",
                   failure->newest_host);
}

static void check_too_old(const struct trace *trace, finding_list *findings,
                          const struct failed_compile *failure)
{
    const struct framework *torch = build_torch(trace, failure->process);
    const struct host_compiler *host = &failure->host;
    if (!torch || !failure->includes_torch || !text_equal(host->family, "gcc") || !host->major ||
        host->major >= OLDEST_GCC_FOR_TORCH ||
        version_compare(torch->version, FIRST_TORCH_WITH_GCC_FLOOR) < 0)
        return;
    struct finding *finding =
        finding_add(findings, FINDING_HOST_COMPILER_UNSUITED, build_harm(trace, failure),
                    "%s needs gcc %d or later to compile an extension, and got gcc %d.",
                    framework_label(torch), OLDEST_GCC_FOR_TORCH, host->major);
    finding_because(finding, "The build ran %s on %s.", host->path, path_name(failure->source));
    finding_concerns(finding, SUBJECT_TOPIC, TOPIC_BUILD);
    add_fix(trace, &finding->fix, (struct gcc_range){OLDEST_GCC_FOR_TORCH, failure->newest_host},
            failure->nvcc_version);
}

void rule_host_compiler_unsuited(const struct trace *trace, finding_list *findings)
{
    check_torchs_refusal(trace, findings);
    failed_compile_list failures = build_failures(trace);
    list_each (failure, &failures) {
        check_too_new(trace, findings, failure);
        check_too_old(trace, findings, failure);
    }
}
