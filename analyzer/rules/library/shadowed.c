/* The wrong copy of a library won the search. */
#include <string.h>

#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"
#include "rules/library/failure.h"
#include "rules/library/families.h"
#include "rules/rule.h"
#include "words/owners.h"
#include "words/reasons.h"

static const char *why_it_won(const struct trace *trace, enum found_by rule, const char *tag_owner,
                              const char *earlier_requester)
{
    const char *source = words_source(rule, tag_owner);
    if (rule == FOUND_BY_LD_PRELOAD)
        return "It is in LD_PRELOAD, so no other copy is searched for.";
    if (earlier_requester)
        return text_format("%s had already loaded it, through %s, and a process keeps one copy.",
                           words_file(trace, earlier_requester), source);
    if (rule == FOUND_BY_LD_LIBRARY_PATH)
        return "It is on LD_LIBRARY_PATH, which is searched before RUNPATH and the system.";
    return text_format("It was found first, through %s.", source);
}

static struct finding *add_finding(const struct trace *trace, finding_list *findings,
                                   const char *winner, const char *loser)
{
    const struct file *good = trace_file(trace, loser);
    const char *hidden = good && good->version ? good->version : NULL;
    struct finding *finding = finding_add(
        findings, FINDING_LIBRARY_SHADOWED, HARM_REAL, "%s in %s hides the %s that is needed.",
        words_library(trace, winner), path_parent(winner), text_or(hidden, "copy"));
    finding_concerns(finding, SUBJECT_FILE, winner);
    if (good && good->package)
        finding->innocent = text_format("%s, which has the right copy", words_owner(trace, loser));
    return finding;
}

static void fix_shadow(const struct trace *trace, struct finding *finding,
                       const struct replay *replay, const char *good)
{
    if (replay && replay->resolves)
        fix_by_replay(trace, &finding->fix, replay);
    else
        finding->fix.advice = text_format("Load %s first, or remove the other copy. No change of "
                                          "LD_LIBRARY_PATH or LD_PRELOAD does it without harm.",
                                          good);
}

static void report_failure(const struct trace *trace, finding_list *findings,
                           const struct failure *failure)
{
    const struct replay *replay = list_first(&failure->diagnosis->replays);
    const struct provider *provider = failure_provider(failure);
    if (!provider && !(replay && replay->before))
        return;
    const char *winner = replay && replay->before ? replay->before : provider->path;
    const char *good = replay ? replay->path : provider->better_copy;
    struct finding *finding = add_finding(trace, findings, winner, good);
    const struct missing_library *missing = list_first(&failure->diagnosis->missing_libraries);
    provider = diagnosis_provider(failure->diagnosis, winner);
    bool is_earlier = provider && provider->loaded_earlier &&
                      provider->found_by != FOUND_BY_LD_LIBRARY_PATH &&
                      !text_equal(provider->requested_by, failure_needer(failure));
    if (missing)
        finding_because(finding, "%s needs %s, which is not found.", missing->needed_by,
                        missing->name);
    else
        failure_show_need(trace, finding, failure);

    if (is_earlier && provider->tag_owner && trace_owner(trace, provider->requested_by))
        finding->title = text_format("%s loads its own %s first, and %s needs another.",
                                     words_user(trace, provider->requested_by),
                                     text_or(library_stem(winner), path_name(winner)),
                                     words_user(trace, failure_user(trace, failure)));
    if (provider)
        finding_because(finding, "%s",
                        why_it_won(trace, provider->found_by, provider->tag_owner,
                                   is_earlier ? provider->requested_by : NULL));
    else if (replay)
        finding_because(finding, "%s comes from %s.", winner, replay_variable(replay));
    if (good)
        finding_evidence(finding, "The copy that fits is %s", good);
    fix_shadow(trace, finding, replay, good);
    failure_attach(trace, finding, failure);
}

static enum rival_loss loss_of(const struct file *winner, const char *path)
{
    list_each (rival, &winner->rivals)
        if (text_equal(rival->path, path))
            return rival->loss;
    return LOST_UNKNOWN;
}

/* cuDNN and NCCL have one soname for every CUDA, so the package has to tell: -cu12, -cuda-13. */
static long cuda_major_of(const struct trace *trace, const struct file *file)
{
    const struct package *package = trace_package(trace, file->package);
    if (!package)
        return -1;
    const char *name = package_name_normalize(package->name);
    const char *number =
        text_matches(name, "*-cu[1-9][0-9]") ? strrchr(name, 'u') + 1 : text_after(name, "-cuda-");
    return version_part(number, 0);
}

static bool is_worse(const struct trace *trace, const struct file *winner, const struct file *own)
{
    long major = cuda_major_of(trace, winner), own_major = cuda_major_of(trace, own);
    return files_compare_versions(winner, own) < 0 ||
           library_is_other_major(winner->soname, own->soname) ||
           (major > 0 && own_major > 0 && major != own_major);
}

/* It loaded, but is older than the copy that it displaced, or of another major. */
static void report_displacement(const struct trace *trace, finding_list *findings,
                                const struct load *load)
{
    const struct file *winner = trace_file(trace, load->path);
    const struct file *own = trace_file(trace, load->own_copy->path);
    if (!winner || !own || !is_worse(trace, winner, own) || family_is_mixed(trace, load))
        return;
    struct finding *finding = add_finding(trace, findings, winner->path, own->path);
    finding_because(finding, "%s loaded %s in place of %s.", words_file(trace, load->requested_by),
                    winner->path, own->path);
    bool is_earlier = loss_of(winner, own->path) == LOST_TO_EARLIER ||
                      (load->found_by == FOUND_BY_PATH && load->requested_by);
    const char *earlier = text_or(load->python_caller, load->requested_by);
    finding_because(
        finding, "%s",
        why_it_won(trace, load->found_by, load->tag_owner, is_earlier ? earlier : NULL));
    if (!load->own_copy->resolves && !library_name_version(load->name))
        finding->fix.advice =
            text_format("It was asked for as plain %s. Put a link of that name to %s in a folder "
                        "that is searched earlier, or take %s off the search path.",
                        path_name(load->name), own->path, path_parent(winner->path));
    else
        fix_shadow(trace, finding, load->own_copy, own->path);
}

void rule_library_shadowed(const struct trace *trace, finding_list *findings)
{
    failure_list failures = failures_with(trace, FAULT_SHADOWED, IMPACT_DEGRADED);
    list_each (failure, &failures)
        report_failure(trace, findings, failure);
    struct map seen = {0};
    list_each (load, &trace->loads)
        if (load->own_copy && load->path && !library_is_of_driver(load->path) &&
            map_add(&seen, load->path))
            report_displacement(trace, findings, load);
}
