/* torch's Python half running on the C++ half of another torch. */
#include "rules/rule.h"

/* conda and distributions split one build of torch into a Python package and a library. */
static bool is_same_build(const struct package *owner, const struct package *torch)
{
    return owner == torch || (!package_is_wheel(torch) && owner->installer == torch->installer &&
                              text_equal(owner->environment, torch->environment) &&
                              version_compare(owner->version, torch->version) == 0);
}

static bool failed_of(const struct load *load, const struct load *foreign)
{
    return load->process == foreign->process && load->diagnosis &&
           (any_of(library, load->diagnosis->missing_libraries,
                   text_equal(library->needed_by, foreign->path)) ||
            any_of(symbol, load->diagnosis->missing_symbols,
                   symbol_is_torchs(symbol->name) || library_is_torchs(symbol->provider)));
}

/* Gives the change of the search path that would cure it, if there is one. */
static const struct replay *cite_failures(struct finding *finding, const struct load *foreign)
{
    load_list failed = those_of(load, finding->trace->loads, failed_of(load, foreign));
    if (!failed.count)
        return foreign->own_copy;
    list_each (load, &failed)
        finding_cite_request(finding, load);
    const struct missing_symbol *symbol = list_first(&failed.items[0]->diagnosis->missing_symbols);
    if (symbol)
        finding_because(finding, "The two halves do not fit: %s is missing.",
                        text_or(symbol->demangled, symbol->name));
    return first_of(replay, failed.items[0]->diagnosis->replays, replay_drops(replay));
}

RULE(rule_foreign_libtorch, load, trace->loads)
{
    const struct framework *torch =
        library_is_torchs(load->path) ? trace_imported(trace, load->process, "torch") : NULL;
    if (!torch)
        return;
    const struct package *owner = trace_owner(trace, load->path);
    const struct package *package = trace_package(trace, torch->package);
    const struct torch_substitute *substitute =
        first_of(each, trace->torch_substitutes,
                 text_equal(each->path, load->path) && text_equal(each->torch, torch->directory));
    if (!substitute && (!owner || !package || is_same_build(owner, package) ||
                        path_is_inside(load->path, torch->directory)))
        return;
    finding_add(finding, FINDING_FOREIGN_LIBTORCH, HARM_GRAVE,
                "%s got its %s from another torch, in %s.", framework_label(torch),
                path_name(load->path), path_parent(load->path));
    finding_because(finding, "%s loaded, and belongs to %s.", load->path,
                    owner ? words_package(owner) : "no package");
    if (substitute)
        finding_evidence(finding, "torch's own copy is %s", substitute->own_copy);
    finding->innocent = "the driver and the CUDA libraries";
    finding_concerns(finding, SUBJECT_FILE, load->path);
    finding_concerns(finding, SUBJECT_TOPIC, text_format("the libraries of %s", torch->directory));
    const struct replay *cure = cite_failures(finding, load);
    bool is_mixed = package_is_conda(owner) && package_is_wheel(package) &&
                    text_equal(owner->environment, package->environment);
    if (cure) {
        fix_by_replay(&finding->fix, cure);
    } else if (is_mixed || !substitute) {
        finding->how = is_mixed ? "One environment has conda's libtorch and pip's torch."
                                : "Two builds of torch were installed into one environment.";
        if (is_mixed || package_is_wheel(owner))
            fix_remove(&finding->fix, owner);
        fix_matching_libtorch(&finding->fix, package);
    } else if (load->requested_by && !path_is_inside(load->requested_by, torch->directory)) {
        finding->how = text_format("%s asked for it first.", load->requested_by);
        finding->fix.advice = "Import torch first, or build that library against this torch.";
    } else {
        fix_advise(&finding->fix, "Take %s off the loader's search path.", path_parent(load->path));
    }
}
