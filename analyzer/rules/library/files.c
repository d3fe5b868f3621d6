/* A library's file is not what its name says: it is damaged, or another major version. */
#include "rules/library/failure.h"

#define CUT_OFF "A full disk or quota, or an install that was cut off, does that."

static const struct {
    const char *state, *how;
} damages[] = {
    [DAMAGE_OTHER] = {"is damaged", NULL},
    [DAMAGE_EMPTY] = {"is empty", CUT_OFF},
    [DAMAGE_TRUNCATED] = {"is cut short", CUT_OFF},
    [DAMAGE_NOT_ELF] = {"is not a library",
                        "A Git LFS pointer, a linker script, or a link that was copied as text "
                        "looks like this."},
    [DAMAGE_OTHER_MACHINE] = {"is built for another architecture",
                              "It was installed for, or copied from, another kind of machine."},
    [DAMAGE_NOT_A_LIBRARY] = {"is not a shared library", NULL},
};

static void report_damage(const struct trace *trace, struct finding *finding,
                          const struct failure *failure, const struct damaged_file *damaged)
{
    const char *path = damaged->path;
    const struct package *owner = trace_owner(trace, path);
    bool is_cut = damaged->damage == DAMAGE_TRUNCATED;
    /* Programs also probe linker scripts such as libm.so, and builds for other machines. */
    const struct file *file = trace_file(trace, path);
    bool is_altered = file && file_is_altered(file);
    if (failure->impact == IMPACT_UNCLEAR && damaged->damage != DAMAGE_EMPTY && !is_cut &&
        !is_altered)
        return;
    finding_add(finding, FINDING_LIBRARY_DAMAGED, HARM_REAL, "%s%s %s.",
                owner ? text_format("In %s, ", words_owner(trace, path)) : "",
                words_file(trace, path), damages[damaged->damage].state);
    finding_concerns(finding, SUBJECT_FILE, path);
    if (damaged->machine)
        finding_because(finding, "%s is for %s.", path, damaged->machine);
    else if (is_cut)
        finding_because(finding, "%s has %jd bytes, and its own headers call for %jd.", path,
                        (intmax_t)damaged->size, (intmax_t)damaged->expected_size);
    else
        finding_because(finding, "The loader refuses %s (%jd bytes).", path,
                        (intmax_t)damaged->size);
    if (is_cut && !failure->load->error)
        finding_because(finding, "The loader does not check, and dies of a bus error instead.");
    finding->how = damages[damaged->damage].how;
    finding->innocent = "the versions of your packages, and the driver";
    if (damaged->damage != DAMAGE_OTHER_MACHINE &&
        (!failure->replay || package_is_published(owner)))
        fix_restore(&finding->fix, owner);
    else if (failure->replay)
        fix_by_replay(&finding->fix, failure->replay);
    else
        fix_advise(&finding->fix, "Install the build of it for %s.",
                   text_or(trace->run.machine, "this machine"));
    failure_attach(finding, failure);
}

RULE(rule_library_damaged, failure, failures_with(trace, FAULT_DAMAGED, IMPACT_UNCLEAR))
{
    list_each (damaged, &failure->diagnosis->damaged_files)
        report_damage(trace, finding, failure, damaged);
    list_each (library, &failure->diagnosis->missing_libraries)
        if (library->skipped)
            report_damage(trace, finding, failure, library->skipped);
}

static bool is_misnamed(const struct trace *trace, const struct provider *got)
{
    return library_is_other_major(got->name, maybe(trace_file(trace, got->path), soname));
}

static void report_misnamed(const struct trace *trace, struct finding *finding,
                            const struct provider *got, const struct replay *replay)
{
    const struct file *file = trace_file(trace, got->path);
    bool is_link = got->opened && !text_equal(path_name(file->path), got->name);
    finding_add(finding, FINDING_LIBRARY_WRONG_SONAME, HARM_REAL, "%s is really %s.", got->name,
                file->soname);
    finding_concerns(finding, SUBJECT_FILE, file->path);
    finding_because(finding, "%s asked for %s and got %s. Major versions are not compatible.",
                    words_file(trace, got->requested_by), got->name, file->path);
    finding->how = is_link ? text_format("%s is a link to it.", got->opened)
                           : "The file was copied or renamed to that name.";
    if (!replay || !replay->resolves) {
        fix_advise(&finding->fix, "Remove %s, and install the real %s, or use a build for %s.",
                   is_link ? "the link" : "that file", got->name, file->soname);
        return;
    }
    if (is_link)
        fix_run(&finding->fix, "rm %s", escape_for_shell(got->opened));
    fix_by_replay(&finding->fix, replay);
    finding_because(finding, "The real one is %s.", replay->path);
}

/* Distributions do link some majors on purpose, so outside CUDA a link to one of their files is
 * reported only when a load fails through it. */
static bool may_be_linked_on_purpose(const struct file *file)
{
    return !file->component && (file->package || file->origin != ORIGIN_OTHER ||
                                text_matches_any(file->soname, "libffi.* libncurses* libtinfo*"));
}

void rule_library_wrong_soname(const struct trace *trace, struct finding *finding)
{
    failure_list failures =
        failures_with(trace, FAULT_SHADOWED | FAULT_TOO_OLD | FAULT_OTHER, IMPACT_DEGRADED);
    list_each (failure, &failures)
        list_each (provider, &failure->diagnosis->providers)
            if (is_misnamed(trace, provider)) {
                report_misnamed(trace, finding, provider, failure->replay);
                failure_attach(finding, failure);
            }
    struct map seen = {0};
    list_each (load, &trace->loads) {
        const struct file *file = load->failed ? NULL : trace_file(trace, load->path);
        struct provider got = {load->path, path_name(load->name), load->opened,
                               .requested_by = load_asker(load)};
        if (file && !may_be_linked_on_purpose(file) && is_misnamed(trace, &got) &&
            map_add(&seen, text_or(load->opened, load->name)))
            report_misnamed(trace, finding, &got, load->own_copy);
    }
}
