/* A library's file is not what its name says: it is damaged, or another major version. */
#include "base/escape.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "rules/library/failure.h"
#include "rules/rule.h"
#include "words/owners.h"

static const struct {
    const char *state;
    const char *how;
} damages[] = {
    [DAMAGE_OTHER] = {"is damaged", NULL},
    [DAMAGE_EMPTY] = {"is empty",
                      "A full disk or quota, or an install that was cut off, does that."},
    [DAMAGE_TRUNCATED] = {"is cut short",
                          "A full disk or quota, or an install that was cut off, does that."},
    [DAMAGE_NOT_ELF] = {"is not a library",
                        "A Git LFS pointer, a linker script, or a link that was copied as text "
                        "looks like this."},
    [DAMAGE_OTHER_MACHINE] = {"is built for another architecture",
                              "It was installed for, or copied from, another kind of machine."},
    [DAMAGE_NOT_A_LIBRARY] = {"is not a shared library", NULL},
};

/* Programs also probe linker scripts such as libm.so, and builds for other machines. */
static bool is_surely_a_fault(const struct trace *trace, const struct damaged_file *damaged)
{
    const struct file *file = trace_file(trace, damaged->path);
    return damaged->damage == DAMAGE_EMPTY || damaged->damage == DAMAGE_TRUNCATED ||
           (file && file_is_altered(file));
}

static void fix_damage(const struct trace *trace, struct finding *finding,
                       const struct failure *failure, const struct damaged_file *damaged)
{
    const struct package *owner = trace_owner(trace, damaged->path);
    const struct replay *replay = list_first(&failure->diagnosis->replays);
    bool is_as_shipped = damaged->damage == DAMAGE_OTHER_MACHINE;

    if (!is_as_shipped && (!replay || package_is_published(owner)))
        fix_restore(&finding->fix, owner);
    else if (replay)
        fix_by_replay(trace, &finding->fix, replay);
    else
        finding->fix.advice = text_format("Install the build of it for %s.",
                                          text_or(trace->run.machine, "this machine"));
}

static void report_damage(const struct trace *trace, finding_list *findings,
                          const struct failure *failure, const struct damaged_file *damaged)
{
    if (failure->impact == IMPACT_UNCLEAR && !is_surely_a_fault(trace, damaged))
        return;
    const char *whose = trace_owner(trace, damaged->path)
                            ? text_format("In %s, ", words_owner(trace, damaged->path))
                            : "";
    struct finding *finding =
        finding_add(findings, FINDING_LIBRARY_DAMAGED, HARM_REAL, "%s%s %s.", whose,
                    words_file(trace, damaged->path), damages[damaged->damage].state);
    finding_concerns(finding, SUBJECT_FILE, damaged->path);
    if (damaged->machine)
        finding_because(finding, "%s is for %s.", damaged->path, damaged->machine);
    else if (damaged->damage == DAMAGE_TRUNCATED)
        finding_because(finding, "%s has %jd bytes, and its own headers call for %jd.",
                        damaged->path, (intmax_t)damaged->size, (intmax_t)damaged->expected_size);
    else
        finding_because(finding, "The loader refuses %s (%jd bytes).", damaged->path,
                        (intmax_t)damaged->size);
    if (damaged->damage == DAMAGE_TRUNCATED && !failure->load->error)
        finding_because(finding, "The loader does not check, and dies of a bus error instead.");
    finding->how = damages[damaged->damage].how;
    fix_damage(trace, finding, failure, damaged);
    finding->innocent = "the versions of your packages, and the driver";
    failure_attach(trace, finding, failure);
}

void rule_library_damaged(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_DAMAGED, IMPACT_UNCLEAR);
    list_each (failure, &failures) {
        list_each (damaged, &failure->diagnosis->damaged_files)
            report_damage(trace, findings, failure, damaged);
        list_each (library, &failure->diagnosis->missing_libraries)
            if (library->skipped)
                report_damage(trace, findings, failure, library->skipped);
    }
}

/* A request that was answered by a file of another major. */
struct misnomer {
    const char *name;
    const char *opened;
    const struct file *file;
    const char *requested_by;
    const struct replay *replay;
};

static void fix_misnomer(const struct trace *trace, struct finding *finding,
                         const struct misnomer *misnomer, bool is_link)
{
    const char *removal = is_link ? "Remove the link" : "Remove that file";
    if (!misnomer->replay || !misnomer->replay->resolves) {
        finding->fix.advice = text_format("%s, and install the real %s, or use a build for %s.",
                                          removal, misnomer->name, misnomer->file->soname);
        return;
    }
    if (is_link)
        fix_run(&finding->fix, "rm %s", escape_for_shell(misnomer->opened));
    fix_by_replay(trace, &finding->fix, misnomer->replay);
    finding_because(finding, "The real one is %s.", misnomer->replay->path);
}

static struct finding *report_misnomer(const struct trace *trace, finding_list *findings,
                                       const struct misnomer *misnomer)
{
    const struct file *file = misnomer->file;
    bool is_link = misnomer->opened && !text_equal(path_name(file->path), misnomer->name);
    struct finding *finding = finding_add(findings, FINDING_LIBRARY_WRONG_SONAME, HARM_REAL,
                                          "%s is really %s.", misnomer->name, file->soname);
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding_because(finding, "%s asked for %s and got %s. Major versions are not compatible.",
                    words_file(trace, misnomer->requested_by), misnomer->name, file->path);
    finding->how = is_link ? text_format("%s is a link to it.", misnomer->opened)
                           : "The file was copied or renamed to that name.";
    fix_misnomer(trace, finding, misnomer, is_link);
    return finding;
}

static void report_misnamed_providers(const struct trace *trace, finding_list *findings,
                                      enum load_fault fault)
{
    failure_list failures = failures_with(trace, fault, IMPACT_DEGRADED);
    list_each (failure, &failures)
        list_each (provider, &failure->diagnosis->providers) {
            struct misnomer misnomer = {provider->name, provider->opened,
                                        trace_file(trace, provider->path), provider->requested_by,
                                        list_first(&failure->diagnosis->replays)};
            if (!misnomer.file || !library_is_other_major(provider->name, misnomer.file->soname))
                continue;

            failure_attach(trace, report_misnomer(trace, findings, &misnomer), failure);
        }
}

/* Distributions do link some majors on purpose, so outside CUDA a link to one of their files is
 * reported only when a load fails through it. */
static bool may_be_linked_on_purpose(const struct file *file)
{
    return !file->component && (file->package || file->origin != ORIGIN_OTHER ||
                                text_matches_any(file->soname, "libffi.* libncurses* libtinfo*"));
}

void rule_library_wrong_soname(const struct trace *trace, finding_list *findings)
{
    static const enum load_fault faults[] = {FAULT_SHADOWED, FAULT_TOO_OLD, FAULT_OTHER};
    array_each (fault, faults)
        report_misnamed_providers(trace, findings, *fault);
    struct map seen = {0};
    list_each (load, &trace->loads) {
        struct misnomer misnomer = {
            path_name(load->name), load->opened, trace_file(trace, load->path),
            text_or(load->python_caller, load->requested_by), load->own_copy};
        if (load->failed || !misnomer.file || may_be_linked_on_purpose(misnomer.file) ||
            !library_is_other_major(load->name, misnomer.file->soname) ||
            !map_add(&seen, text_or(load->opened, load->name)))
            continue;
        report_misnomer(trace, findings, &misnomer);
    }
}
