/* A gcc or clang that is too new for nvcc, or too old for torch. */
#include "rules/build/build.h"

/* From torch.utils.cpp_extension: "The current installed version of g++ (13.2.0) is greater than
 * the maximum required version by CUDA 11.8. Please make sure to use an adequate version of g++
 * (>=6.0.0, <12.0)." */
#define TORCHS_CHECK "greater than the maximum required version by CUDA "

/* A bound of 0 is none. NVCC_APPEND_FLAGS also outranks a -ccbin that the build gives. */
static void fix_gcc(struct fix *fix, int oldest, int newest, const char *cuda)
{
    const struct build *build = fix->trace->build;
    host_compiler_list compilers = build ? build->compilers : (host_compiler_list){0};
    const struct host_compiler *installed = best_of(
        gcc, compilers, gcc->major >= oldest && (!newest || gcc->major <= newest) ? gcc->major : 0);
    int major = newest && newest < SAFEST_GCC ? newest : SAFEST_GCC;
    const char *cxx = installed ? installed->path : build_fix_new_gcc(fix, major);
    if (!cxx) {
        fix_advise(fix,
                   "Load your cluster's module for gcc %1$d, or install it (conda-forge has "
                   "gxx=%1$d), and name it in CC, CXX and nvcc's -ccbin.",
                   major);
        return;
    }
    build_fix_compiler_variables(fix, cxx);
    if (cuda && version_compare(cuda, FIRST_CUDA_WITH_APPEND_FLAGS) < 0)
        fix_advise(fix, "Where the build runs nvcc itself, give it -ccbin %s.",
                   escape_for_shell(cxx));
    else
        fix_set_variable(fix, "NVCC_APPEND_FLAGS", text_format("-ccbin %s", cxx));
}

static void add_too_new(struct finding *finding, enum harm harm,
                        const struct failed_compile *failure)
{
    const char *family = failure->host.family;
    build_finding_add(finding, FINDING_HOST_COMPILER_UNSUITED, harm,
                      "%s takes %s %d at most, and got %s %d.", build_nvcc_label(failure), family,
                      failure->newest_host, family, failure->host.major);
    finding->innocent = failure->host_check_waived ? NULL : "your source, and the driver";
    if (text_equal(family, "gcc"))
        fix_gcc(&finding->fix, failure->includes_torch ? OLDEST_GCC_FOR_TORCH : 0,
                failure->newest_host, failure->nvcc_version);
    else if (failure->host.path)
        fix_advise(&finding->fix, "Give nvcc a gcc, or clang %d or older, with -ccbin.",
                   failure->newest_host);
}

static void check_torchs_refusal(struct finding *finding, const struct run_error *error)
{
    const char *rest = text_after(error->message, TORCHS_CHECK), *bound = text_after(rest, ", <");
    if (!bound)
        return;
    bool is_inclusive = bound[0] == '=' || version_part(bound, 1) > 0;
    struct failed_compile refused = {
        .host.family = text_contains(error->message, "clang") ? "clang" : "gcc",
        .host.major = (int)version_part(
            text_after(text_after(error->message, "installed version of "), " ("), 0),
        .nvcc_version = version_truncate(rest, 2),
        .newest_host = (int)version_part(bound + (bound[0] == '='), 0) - !is_inclusive};
    if (!refused.nvcc_version || refused.newest_host <= 0 ||
        refused.host.major <= refused.newest_host)
        return;
    add_too_new(finding, HARM_FATAL, &refused);
    finding->fault.error = error;
    finding_because(finding, "torch checks the compiler in CXX, or else c++, before it builds.");
}

static void check_compile(const struct trace *trace, struct finding *finding,
                          const struct failed_compile *failure)
{
    const struct framework *torch = build_torch(trace, failure->process);
    const struct host_compiler *host = &failure->host;
    enum harm harm = build_harm(trace, failure);
    if (host->path && failure->newest_host && host->major > failure->newest_host) {
        /* With the check waived, it may work, and the error may be the source's. */
        add_too_new(finding, failure->host_check_waived && harm > HARM_LATENT ? HARM_LATENT : harm,
                    failure);
        finding_because(
            finding, "nvcc hands %s to %s first%s.", path_name(failure->source), host->path,
            failure->host_check_waived ? ", and was told not to check its version" : "");
        finding_evidence(finding, "The limit is in crt/host_config.h of %s", failure->nvcc);
    }
    if (torch && failure->includes_torch && text_equal(host->family, "gcc") && host->major &&
        host->major < OLDEST_GCC_FOR_TORCH &&
        version_compare(torch->version, FIRST_TORCH_WITH_GCC_FLOOR) >= 0) {
        build_finding_add(finding, FINDING_HOST_COMPILER_UNSUITED, harm,
                          "%s needs gcc %d or later to compile an extension, and got gcc %d.",
                          framework_label(torch), OLDEST_GCC_FOR_TORCH, host->major);
        finding_because(finding, "The build ran %s on %s.", host->path, path_name(failure->source));
        fix_gcc(&finding->fix, OLDEST_GCC_FOR_TORCH, failure->newest_host, failure->nvcc_version);
    }
}

void rule_host_compiler_unsuited(const struct trace *trace, struct finding *finding)
{
    const struct run_error *refusal = ending_error_with(trace, TORCHS_CHECK);
    if (refusal)
        check_torchs_refusal(finding, refusal);
    failed_compile_list failures = build_failures(trace);
    list_each (failure, &failures)
        check_compile(trace, finding, failure);
}
