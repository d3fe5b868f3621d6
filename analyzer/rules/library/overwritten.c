/* A library's file is not the one that its package installed, or two packages claim it. */
#include "rules/library/failure.h"

static bool is_gpu_build(const struct package *package)
{
    return text_ends_with(package_name_normalize(package->name), "-gpu");
}

/* Higher is more wanted: a framework's requirement, then conda's over a wheel's, since conda's
 * other packages count on it, or a GPU build over its CPU twin, then the package whose bytes are
 * there. */
static int standing_of(const struct trace *trace, const struct file *file,
                       const struct package *package)
{
    int standing = text_equal(file->package, package->record);
    standing += package_is_conda(package) || is_gpu_build(package) ? 2 : 0;
    need_list needs = needs_on(trace, package);
    list_each (need, &needs)
        standing |= package_is_framework(trace, need->declarer) ? 8 : 4;
    return 1 + standing;
}

static void report_contest(const struct trace *trace, struct finding *finding,
                           const struct file *file, package_list claimants)
{
    const struct package *keeper = best_of(package, claimants, standing_of(trace, file, package));
    finding_add(finding, FINDING_LIBRARY_OVERWRITTEN, HARM_REAL, "%s and %s overwrite each other.",
                words_package(claimants.items[0]), words_package(claimants.items[1]));
    finding_because(finding, "Each of them installs %s.", file->path);
    if (!file_is_altered(file))
        finding_because(finding, "The file is now that of %s.", words_owner(trace, file->path));
    finding->how = "An installer overwrites another package's files without a word.";
    list_each (package, &claimants)
        if (package != keeper)
            fix_remove(&finding->fix, package);
    fix_restore(&finding->fix, keeper);
    finding->fix.advice =
        "Both steps are needed: uninstalling one package deletes the files that they share.";
}

static void report_alteration(const struct trace *trace, struct finding *finding,
                              const struct file *file, const struct package *owner)
{
    struct optional size = file->claims.items[0]->size;
    finding_add(finding, FINDING_LIBRARY_OVERWRITTEN, HARM_REAL,
                "%s is not the file that %s installed.", words_file(trace, file->path),
                words_package(owner));
    if (size.known && size.value != file->size)
        finding_because(finding, "%s has %jd bytes, and the package recorded %jd.", file->path,
                        (intmax_t)file->size, (intmax_t)size.value);
    else
        finding_because(finding, "%s differs from the package's record of it.", file->path);
    if (file->version && !text_equal(file->version_source, "package"))
        finding_because(finding, "It is now %s.", words_library(trace, file->path));
    finding->how = "Something was copied over it, which the list of packages does not show.";
    fix_restore(&finding->fix, owner);
}

/* Two packages that installed the same bytes have done no harm to the file. */
static void check_file(const struct trace *trace, struct finding *finding, const struct file *file,
                       struct map *seen)
{
    if (!file || file->damage || !any_of(claim, file->claims, claim->state == CLAIM_DIFFERS) ||
        !map_add(seen, file->path))
        return;
    package_list claimants = {0};
    list_each (claim, &file->claims)
        if (trace_package(trace, claim->package))
            list_push(&claimants, trace_package(trace, claim->package));
    if (!claimants.count)
        return;
    if (claimants.count > 1)
        report_contest(trace, finding, file, claimants);
    else
        report_alteration(trace, finding, file, claimants.items[0]);
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding_concerns(finding, SUBJECT_PACKAGE, claimants.items[0]->record);
    /* As when onnxruntime is installed after onnxruntime-gpu. */
    finding->fault.denies_gpu =
        any_of(each, claimants, is_gpu_build(each) && !text_equal(each->record, file->package));
    finding->fault.harm = finding->fault.denies_gpu ? HARM_GRAVE : HARM_REAL;
}

/* The CUDA and framework libraries that loaded, and whatever a failed load found wanting. */
void rule_library_overwritten(const struct trace *trace, struct finding *finding)
{
    struct map seen = {0};
    list_each (load, &trace->loads) {
        const struct file *file = trace_file(trace, load->path);
        if (file && file->claims.count && (file->component || library_framework(file->path)))
            check_file(trace, finding, file, &seen);
        if (load->diagnosis && load->diagnosis->providers.count &&
            load_impact(trace, load) > IMPACT_UNCLEAR)
            list_each (provider, &load->diagnosis->providers)
                check_file(trace, finding, trace_file(trace, provider->path), &seen);
    }
}
