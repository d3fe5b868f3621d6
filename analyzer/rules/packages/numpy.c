/* A compiled package that was built for another NumPy. */
#include "rules/packages/trouble.h"

/* What NumPy, and the modules that are built on its headers, say when they do not fit. */
#define NUMPY_SIGNS                                                               \
    "*multiarray?failed?to?import* *_ARRAY_API?not?found* *numpy.*size?changed* " \
    "*compiled?using?NumPy?1* *compiled?against?A[BP]I?version* *Numpy?is?not?available*"

static void report(struct finding *finding, const struct package *package,
                   const struct package *numpy, const struct run_error *error)
{
    bool is_behind = version_part(numpy->version, 0) >= 2;
    enum harm harm = failed_to_load(finding->trace, package, NULL) ? HARM_UNTIDY : HARM_NONE;
    finding_add(finding, FINDING_EXTENSION_NUMPY_MISMATCH,
                finding->trace->run.kind == RUN_DOCTOR ? HARM_LATENT : harm,
                "%s was built for %s, and you have %s.", package_label(package),
                is_behind ? "NumPy 1" : "a later NumPy", package_label(numpy));
    finding_because(
        finding, "Its compiled part cannot use this NumPy, though its requirements may allow it.");
    if (package->numpy_1_binary)
        finding_evidence(finding, "%s knows only the C interface of NumPy 1",
                         package->numpy_1_binary);
    finding_explains(finding, error);
    finding_concerns(finding, SUBJECT_PACKAGE, error ? NULL : package->record);
    finding_concerns_release(finding, numpy);
    fix_fit(&finding->fix, package, numpy,
            is_behind ? "<2" : text_format(">%s,<2", numpy->version));
}

void rule_numpy_mismatch(const struct trace *trace, struct finding *finding)
{
    const struct run_error *error = ending_error_matching(trace, NUMPY_SIGNS);
    const struct package *importer = graph_path_owner(trace, maybe(error, import));
    const struct package *numpy =
        graph_package(graph_environment(trace, maybe(error, process)), "numpy");
    if (importer && numpy && importer != numpy && importer->has_binaries)
        report(finding, importer, numpy, error);
    list_each (package, &trace->packages)
        if (numpy && package->numpy_1_binary && package != importer &&
            (error || trace->run.kind == RUN_DOCTOR || failed_to_load(trace, package, NULL)))
            report(finding, package, numpy, error);
}
