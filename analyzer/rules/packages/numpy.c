/* A compiled package that was built for another NumPy. */
#include "base/text.h"
#include "base/version.h"
#include "rules/packages/trouble.h"
#include "words/packages.h"

/* What NumPy, and the modules that are built on its headers, say when they do not fit. */
#define NUMPY_SIGNS                                                               \
    "*multiarray?failed?to?import* *_ARRAY_API?not?found* *numpy.*size?changed* " \
    "*compiled?using?NumPy?1* *compiled?against?A[BP]I?version* *Numpy?is?not?available*"

static void report_numpy(const struct trace *trace, finding_list *findings,
                         const struct package *package, const struct package *numpy)
{
    bool is_behind = version_part(numpy->version, 0) >= 2;
    struct finding *finding =
        finding_add(findings, FINDING_EXTENSION_NUMPY_MISMATCH,
                    failed_to_load(trace, package, NULL) ? HARM_UNTIDY : HARM_NONE,
                    "%s was built for %s, and you have %s.", package_label(package),
                    is_behind ? "NumPy 1" : "a later NumPy", package_label(numpy));
    finding_because(
        finding, "Its compiled part cannot use this NumPy, though its requirements may allow it.");
    if (package->numpy_1_binary)
        finding_evidence(finding, "%s knows only the C interface of NumPy 1",
                         package->numpy_1_binary);
    finding_explains(finding, ending_error_matching(trace, NUMPY_SIGNS));
    finding_concerns(finding, SUBJECT_PACKAGE, finding->fault.error ? NULL : package->record);
    finding_concerns_release(finding, numpy);
    fix_fit(trace, &finding->fix, package, numpy,
            is_behind ? "<2" : text_format(">%s,<2", numpy->version));
}

void rule_numpy_mismatch(const struct trace *trace, finding_list *findings)
{
    const struct run_error *error = ending_error_matching(trace, NUMPY_SIGNS);
    const struct package *importer = error ? graph_path_owner(trace, error_import(error)) : NULL;
    const struct package *numpy =
        graph_package(graph_environment(trace, error ? error->process : 0), "numpy");
    if (importer && numpy && importer != numpy && importer->has_binaries)
        report_numpy(trace, findings, importer, numpy);
    list_each (package, &trace->packages)
        if (numpy && package->numpy_1_binary && package != importer &&
            (error || trace->run.kind == RUN_DOCTOR || failed_to_load(trace, package, NULL)))
            report_numpy(trace, findings, package, numpy);
    list_each (finding, findings)
        finding->fault.harm = trace->run.kind == RUN_DOCTOR ? HARM_LATENT : finding->fault.harm;
}
