/* Any other package that refuses a GPU, and whose binaries show that it is a CPU build. */
#include "base/path.h"
#include "base/text.h"
#include "graph/builds.h"
#include "graph/imports.h"
#include "rules/packages/trouble.h"
#include "words/packages.h"

#define REFUSALS                                                                        \
    "*not?enabled* *not?compiled* *not?built* *without?[CcGg]* *[Nn]o?[CG]???*upport* " \
    "*[Nn]o?GPU?support* *CPU?version* *CPU?only*"

/* OpenCV raises its own type from C, so the traceback has no frame of it. */
static void check_cpu_build(const struct trace *trace, finding_list *findings,
                            const struct import *import)
{
    list_each (error, &ending_of(trace)->errors) {
        struct miss miss = miss_parse(error->message);
        bool is_its = path_is_inside(error_source(trace, error), import->location) ||
                      text_equal(text_before(error->type, "."), import->name);
        bool is_refusal =
            miss.name ? text_equal(miss.module, import->name) &&
                            text_matches_any(miss.name, "*[Gg]pu* *[Cc]uda*")
                      : is_its && (error_holds(error, "cuda") || error_holds(error, "gpu")) &&
                            text_matches_any(error->message, REFUSALS);
        if (!is_refusal || !build_lacks_cuda(trace, import->package))
            continue;
        struct finding *finding = finding_add(findings, FINDING_PACKAGE_WITHOUT_CUDA, HARM_NONE,
                                              "%s is a CPU build, so it cannot use a GPU.",
                                              package_label(import->package));
        finding_because(finding, "Its compiled part holds no CUDA code, and loads none.");
        finding->innocent = "the driver and the GPU";
        finding_explains(finding, error);
        finding->fix.otherwise = text_format("Install a build of %s with CUDA.", import->name);
        fix_lesser_build(&finding->fix, import->package);
        return;
    }
}

void rule_package_without_cuda(const struct trace *trace, finding_list *findings)
{
    import_list imports = ending_of(trace)->errors.count ? imports_of(trace) : (import_list){0};
    list_each (import, &imports)
        if (import->package && !(import->framework && import->framework->cpu_only))
            check_cpu_build(trace, findings, import);
}
