/* A package with a library for each release of torch or CUDA that it knows, and none for this. */
#include "rules/packages/extension.h"

static void check_base(const struct trace *trace, struct finding *finding,
                       const struct package *package, const struct framework *torch, bool is_cuda)
{
    const char *base = is_cuda ? "CUDA" : "torch", *in_name = is_cuda ? "cuda" : "torch";
    const char *have = is_cuda ? torch->built_for_cuda : version_truncate(torch->version, 3);
    bool is_checkup = trace->run.kind == RUN_DOCTOR;
    string_list known = build_variants(package, in_name);
    load_list tried = those_of(
        load, trace->loads,
        strings_contain(&package->versioned_binaries, text_after(load->path, "-packages/")) &&
            text_contains(path_name(load->path), in_name));
    if (known.count < 2 || !have || any_of(version, known, version_has_prefix(have, version)) ||
        (!is_checkup && any_of(load, tried, !load->failed)))
        return;
    bool is_met = is_checkup || failed_to_load(trace, package, NULL) ||
                  (is_cuda && ending_of(trace)->has_gpu);
    finding_add(finding,
                is_cuda ? FINDING_EXTENSION_FLAVOR_MISMATCH : FINDING_EXTENSION_TORCH_MISMATCH,
                is_met ? HARM_REAL : HARM_NONE, "%s has no library for %s %s, which %s.",
                package_label(package), base, have,
                is_cuda ? text_format("your %s uses", framework_label(torch)) : "you have");
    finding_because(finding, "It has one for each of %s %s.", base, text_join(&known, ", "));
    finding_concerns(finding, SUBJECT_PACKAGE, package->record);
    list_each (load, &tried)
        if (load->diagnosis)
            finding_cite_request(finding, load);
    const struct package *torchs = trace_package(trace, torch->package);
    finding_concerns_release(finding, torchs);
    if (is_cuda && version_compare(have, list_last(&known)) > 0)
        fix_raise(&finding->fix, package, NULL);
    else if (!is_cuda && torchs)
        fix_fit(&finding->fix, package, torchs, text_format("==%s", list_last(&known)));
    finding->fix.otherwise =
        text_format("Install a build of %s for %s %s.", package->name, base, have);
}

RULE(check_variants, import, imports_within_reach(trace))
{
    const struct framework *torch = trace_imported(trace, import->process, "torch");
    if (torch && import->package && import->package->versioned_binaries.count) {
        check_base(trace, finding, import->package, torch, false);
        check_base(trace, finding, import->package, torch, true);
    }
}
