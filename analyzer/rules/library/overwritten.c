/* A library's file is not the one that its package installed, or two packages claim it. */
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

#include "knowledge/components.h"
#include "rules/library/failure.h"
#include "rules/rule.h"
#include "words/owners.h"

static package_list claimants_of(const struct trace *trace, const struct file *file)
{
    package_list claimants = {0};
    list_each (claim, &file->claims)
        if (trace_package(trace, claim->package))
            list_push(&claimants, trace_package(trace, claim->package));
    return claimants;
}

/* Two packages that installed the same bytes have done no harm to the file. */
static bool is_overwritten(const struct file *file)
{
    list_each (claim, &file->claims)
        if (claim->state == CLAIM_DIFFERS)
            return !file->damage;
    return false;
}

static bool is_gpu_build(const struct package *package)
{
    return text_ends_with(package_name_normalize(package->name), "-gpu");
}

/* As when onnxruntime is installed after onnxruntime-gpu. */
static bool loses_gpu_build(const struct file *file, const package_list *claimants)
{
    list_each (package, claimants)
        if (is_gpu_build(package) && !text_equal(package->record, file->package))
            return true;
    return false;
}

/* Higher is more wanted: a framework's requirement, then conda's over a wheel's, since conda's
 * other packages count on it, or a GPU build over its CPU twin, then the package whose bytes are
 * there. */
static int standing_of(const struct trace *trace, const struct file *file,
                       const struct package *package)
{
    int standing = text_equal(file->package, package->record);
    standing += package->installer == INSTALLER_CONDA || is_gpu_build(package) ? 2 : 0;
    need_list needs = needs_on(trace, package);
    list_each (need, &needs)
        standing |= package_is_framework(trace, need->declarer) ? 8 : 4;
    return standing;
}

static void report_contest(const struct trace *trace, struct finding *finding,
                           const struct file *file, const package_list *claimants)
{
    const struct package *keeper = list_first(claimants);
    list_each (package, claimants)
        if (standing_of(trace, file, package) > standing_of(trace, file, keeper))
            keeper = package;
    finding_because(finding, "Each of them installs %s.", file->path);
    if (!file_is_altered(file))
        finding_because(finding, "The file is now that of %s.", words_owner(trace, file->path));
    finding->how = "An installer overwrites another package's files without a word.";
    list_each (package, claimants)
        if (package != keeper)
            fix_remove(&finding->fix, package);
    fix_restore(&finding->fix, keeper);
    fix_advise(
        &finding->fix,
        "Both steps are needed: uninstalling one package deletes the files that they share.");
}

static void report_alteration(const struct trace *trace, struct finding *finding,
                              const struct file *file, const struct package *owner)
{
    const struct claim *claim = list_first(&file->claims);
    if (claim->size.known && claim->size.value != file->size)
        finding_because(finding, "%s has %jd bytes, and the package recorded %jd.", file->path,
                        (intmax_t)file->size, (intmax_t)claim->size.value);
    else
        finding_because(finding, "%s differs from the package's record of it.", file->path);
    if (file->version && !text_equal(file->version_source, "package"))
        finding_because(finding, "It is now %s.", words_library(trace, file->path));
    finding->how = "Something was copied over it, which the list of packages does not show.";
    fix_restore(&finding->fix, owner);
}

static void report_file(const struct trace *trace, finding_list *findings, const struct file *file)
{
    package_list claimants = claimants_of(trace, file);
    if (!claimants.count)
        return;
    enum harm harm = loses_gpu_build(file, &claimants) ? HARM_GRAVE : HARM_REAL;
    struct finding *finding;
    if (claimants.count > 1) {
        finding = finding_add(findings, FINDING_LIBRARY_OVERWRITTEN, harm,
                              "%s and %s overwrite each other.", words_package(claimants.items[0]),
                              words_package(claimants.items[1]));
        report_contest(trace, finding, file, &claimants);
    } else {
        finding = finding_add(findings, FINDING_LIBRARY_OVERWRITTEN, harm,
                              "%s is not the file that %s installed.",
                              words_file(trace, file->path), words_package(claimants.items[0]));
        report_alteration(trace, finding, file, claimants.items[0]);
    }
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding->fault.denies_gpu = harm == HARM_GRAVE;
    finding_concerns(finding, SUBJECT_PACKAGE, claimants.items[0]->record);
}

/* The CUDA and framework libraries that loaded, and whatever a failed load found wanting. */
static string_list suspects_of(const struct trace *trace, const struct load *load)
{
    string_list paths = {0};
    const struct file *file = trace_file(trace, load->path);
    if (file && file->claims.count && (file->component || library_framework(file->path)))
        list_push(&paths, file->path);
    if (load->diagnosis && load->diagnosis->providers.count &&
        load_impact(trace, load) > IMPACT_UNCLEAR)
        list_each (provider, &load->diagnosis->providers)
            list_push(&paths, provider->path);
    return paths;
}

void rule_library_overwritten(const struct trace *trace, finding_list *findings)
{
    struct map seen = {0};
    list_each (load, &trace->loads) {
        string_list paths = suspects_of(trace, load);
        list_each (path, &paths) {
            const struct file *file = trace_file(trace, path);
            if (file && is_overwritten(file) && map_add(&seen, path))
                report_file(trace, findings, file);
        }
    }
}
