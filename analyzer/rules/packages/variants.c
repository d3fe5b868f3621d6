/* A package with a library for each release of torch or CUDA that it knows, and none for this. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "graph/builds.h"
#include "graph/imports.h"
#include "rules/packages/extension.h"
#include "trace/torch.h"
#include "words/packages.h"

static void check_variants(const struct trace *trace, finding_list *findings,
                           const struct import *import, const struct framework *torch, bool is_cuda)
{
    const char *base = is_cuda ? "CUDA" : "torch";
    const char *have = is_cuda ? torch->built_for_cuda : version_truncate(torch->version, 3);
    string_list known = build_variants(import->package, is_cuda ? "cuda" : "torch");
    list_each (version, &known)
        if (version_has_prefix(have, version))
            return;
    load_list failed = {0};
    list_each (load, &trace->loads) {
        if (!strings_contain(&import->package->versioned_binaries,
                             text_after(load->path, "-packages/")) ||
            !text_contains(path_name(load->path), is_cuda ? "cuda" : "torch"))
            continue;
        if (!load->failed && trace->run.kind != RUN_DOCTOR)
            return;
        if (load->diagnosis)
            list_push(&failed, load);
    }
    if (known.count < 2 || !have)
        return;
    bool is_met = trace->run.kind == RUN_DOCTOR || failed_to_load(trace, import->package, NULL) ||
                  (is_cuda && ending_of(trace)->has_gpu);
    struct finding *finding = finding_add(
        findings, is_cuda ? FINDING_EXTENSION_FLAVOR_MISMATCH : FINDING_EXTENSION_TORCH_MISMATCH,
        is_met ? HARM_REAL : HARM_NONE, "%s has no library for %s %s, which %s.",
        package_label(import->package), base, have,
        is_cuda ? text_format("your %s uses", framework_label(torch)) : "you have");
    finding_because(finding, "It has one for each of %s %s.", base, text_join(&known, ", "));
    finding_concerns(finding, SUBJECT_PACKAGE, import->package->record);
    list_each (load, &failed)
        finding_cite_request(finding, trace, load);
    const struct package *base_package = trace_package(trace, torch->package);
    finding_concerns_release(finding, base_package);
    if (is_cuda && version_compare(have, list_last(&known)) > 0)
        fix_raise(&finding->fix, import->package, NULL);
    else if (!is_cuda && base_package)
        fix_fit(trace, &finding->fix, import->package, base_package,
                text_format("==%s", list_last(&known)));
    finding->fix.otherwise =
        text_format("Install a build of %s for %s %s.", import->package->name, base, have);
}

void variants_check(const struct trace *trace, finding_list *findings)
{
    import_list imports = imports_within_reach(trace);
    list_each (import, &imports) {
        const struct framework *torch = trace_imported(trace, import->process, "torch");
        if (torch && import->package && import->package->versioned_binaries.count) {
            check_variants(trace, findings, import, torch, false);
            check_variants(trace, findings, import, torch, true);
        }
    }
}
