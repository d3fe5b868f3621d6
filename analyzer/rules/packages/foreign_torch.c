/* torch's Python half running on the C++ half of another torch. */
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/torch.h"
#include "rules/rule.h"
#include "trace/torch.h"
#include "words/owners.h"
#include "words/packages.h"

/* conda and distributions split one build of torch into a Python package and a library. */
static bool is_same_build(const struct package *owner, const struct package *torch)
{
    return owner == torch || (!package_is_wheel(torch) && owner->installer == torch->installer &&
                              text_equal(owner->environment, torch->environment) &&
                              version_compare(owner->version, torch->version) == 0);
}

static const struct torch_substitute *
substitute_of(const struct trace *trace, const struct load *load, const struct framework *torch)
{
    list_each (substitute, &trace->torch_substitutes)
        if (text_equal(substitute->path, load->path) &&
            text_equal(substitute->torch, torch->directory))
            return substitute;
    return NULL;
}

static bool misses_torch_symbols(const struct load_diagnosis *diagnosis)
{
    list_each (symbol, &diagnosis->missing_symbols)
        if (symbol_is_torchs(symbol->name) || library_is_torchs(symbol->provider))
            return true;
    return false;
}

/* Returns one of the failed requests that it cites, or NULL. */
static const struct load *cite_failures(const struct trace *trace, struct finding *finding,
                                        const struct load *foreign)
{
    const struct load *first = NULL;
    list_each (load, &trace->loads) {
        if (load->process != foreign->process || !load->diagnosis)
            continue;
        bool needs_more = false;
        list_each (missing, &load->diagnosis->missing_libraries)
            needs_more |= text_equal(missing->needed_by, foreign->path);
        if (!needs_more && !misses_torch_symbols(load->diagnosis))
            continue;
        finding_cite_request(finding, trace, load);
        first = first ? first : load;
    }
    return first;
}

static const struct replay *find_cure(const struct load *foreign, const struct load *failed)
{
    if (!failed)
        return foreign->own_copy;
    list_each (replay, &failed->diagnosis->replays)
        if (replay->change == CHANGE_DROP_LIBRARY_PATH || replay->change == CHANGE_DROP_PRELOAD)
            return replay;
    return NULL;
}

static void add_fix(const struct trace *trace, struct finding *finding, const struct load *foreign,
                    const struct replay *cure, const struct framework *torch)
{
    const struct package *owner = trace_owner(trace, foreign->path);
    const struct package *package = trace_package(trace, torch->package);
    if (cure) {
        fix_by_replay(trace, &finding->fix, cure);
    } else if (package_is_conda(owner) && package_is_wheel(package) &&
               text_equal(owner->environment, package->environment)) {
        finding->how = "One environment has conda's libtorch and pip's torch.";
        fix_remove(&finding->fix, owner);
        fix_restore(&finding->fix, package);
    } else if (!substitute_of(trace, foreign, torch)) {
        finding->how = "Two builds of torch were installed into one environment.";
        if (package_is_wheel(owner))
            fix_remove(&finding->fix, owner);
        fix_matching_libtorch(&finding->fix, package);
    } else if (foreign->requested_by && !path_is_inside(foreign->requested_by, torch->directory)) {
        finding->how = text_format("%s asked for it first.", foreign->requested_by);
        finding->fix.advice = "Import torch first, or build that library against this torch.";
    } else {
        finding->fix.advice =
            text_format("Take %s off the loader's search path.", path_parent(foreign->path));
    }
}

static void report(const struct trace *trace, finding_list *findings, const struct load *foreign,
                   const struct framework *torch)
{
    const struct package *owner = trace_owner(trace, foreign->path);
    struct finding *finding = finding_add(
        findings, FINDING_FOREIGN_LIBTORCH, HARM_GRAVE, "%s got its %s from another torch, in %s.",
        framework_label(torch), path_name(foreign->path), path_parent(foreign->path));
    finding_because(finding, "%s loaded, and belongs to %s.", foreign->path,
                    owner ? words_package(owner) : "no package");
    const struct torch_substitute *substitute = substitute_of(trace, foreign, torch);
    if (substitute)
        finding_evidence(finding, "torch's own copy is %s", substitute->own_copy);
    const struct load *failed = cite_failures(trace, finding, foreign);
    const struct missing_symbol *symbol =
        failed ? list_first(&failed->diagnosis->missing_symbols) : NULL;
    if (symbol)
        finding_because(finding, "The two halves do not fit: %s is missing.",
                        text_or(symbol->demangled, symbol->name));

    finding->innocent = "the driver and the CUDA libraries";
    finding_concerns(finding, SUBJECT_FILE, foreign->path);
    finding_concerns(finding, SUBJECT_TOPIC, text_format("the libraries of %s", torch->directory));
    add_fix(trace, finding, foreign, find_cure(foreign, failed), torch);
}

void rule_foreign_libtorch(const struct trace *trace, finding_list *findings)
{
    list_each (load, &trace->loads) {
        if (!library_is_torchs(load->path))
            continue;
        const struct framework *torch = trace_imported(trace, load->process, "torch");
        if (!torch)
            continue;
        const struct package *owner = trace_owner(trace, load->path);
        const struct package *package = trace_package(trace, torch->package);
        bool has_other_owner = owner && package && !is_same_build(owner, package) &&
                               !path_is_inside(load->path, torch->directory);
        if (has_other_owner || substitute_of(trace, load, torch))
            report(trace, findings, load, torch);
    }
}
