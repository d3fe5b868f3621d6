/* Any other package that refuses a GPU, and whose binaries show that it is a CPU build. */
#include "rules/packages/trouble.h"

#define REFUSALS                                                                        \
    "*not?enabled* *not?compiled* *not?built* *without?[CcGg]* *[Nn]o?[CG]???*upport* " \
    "*[Nn]o?GPU?support* *CPU?version* *CPU?only*"

/* OpenCV raises its own type from C, so the traceback has no frame of it. */
static bool is_refusal(const struct run_error *error, const struct import *import)
{
    if (error->miss.name)
        return text_equal(error->miss.module, import->name) &&
               text_matches_any(error->miss.name, "*[Gg]pu* *[Cc]uda*");
    return (path_is_inside(error->source, import->location) ||
            text_equal(text_before(error->type, "."), import->name)) &&
           (error_holds(error, "cuda") || error_holds(error, "gpu")) &&
           text_matches_any(error->message, REFUSALS);
}

static import_list imports_if_any_error(const struct trace *trace)
{
    return ending_of(trace)->errors.count ? imports_of(trace) : (import_list){0};
}

RULE(rule_package_without_cuda, import, imports_if_any_error(trace))
{
    const struct run_error *error =
        first_of(each, ending_of(trace)->errors, is_refusal(each, import));
    if (!error || !import->package || maybe(import->framework, cpu_only) ||
        !build_lacks_cuda(trace, import->package))
        return;
    finding_add(finding, FINDING_PACKAGE_WITHOUT_CUDA, HARM_NONE,
                "%s is a CPU build, so it cannot use a GPU.", package_label(import->package));
    finding_because(finding, "Its compiled part holds no CUDA code, and loads none.");
    finding->innocent = "the driver and the GPU";
    finding_explains(finding, error);
    fix_lesser_build(&finding->fix, import->package,
                     text_format("Install a build of %s with CUDA.", import->name));
}
