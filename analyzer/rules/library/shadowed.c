/* The wrong copy of a library won the search. */
#include "rules/library/failure.h"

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

static void add_shadow(const struct trace *trace, struct finding *finding, const char *winner,
                       const char *loser, const struct replay *replay)
{
    const struct file *good = trace_file(trace, loser);
    finding_add(finding, FINDING_LIBRARY_SHADOWED, HARM_REAL,
                "%s in %s hides the %s that is needed.", words_library(trace, winner),
                path_parent(winner), text_or(maybe(good, version), "copy"));
    finding_concerns(finding, SUBJECT_FILE, winner);
    if (good && good->package)
        finding->innocent = text_format("%s, which has the right copy", words_owner(trace, loser));
    if (replay && replay->resolves)
        fix_by_replay(&finding->fix, replay);
    else
        fix_advise(&finding->fix,
                   "Load %s first, or remove the other copy. No change of LD_LIBRARY_PATH or "
                   "LD_PRELOAD does it without harm.",
                   loser);
}

static void report_failure(const struct trace *trace, struct finding *finding,
                           const struct failure *failure)
{
    const struct replay *replay = failure->replay;
    const char *winner = maybe(replay, before) ?: maybe(failure->provider, path);
    if (!winner)
        return;
    const char *good = replay ? replay->path : failure->provider->better_copy;
    add_shadow(trace, finding, winner, good, replay);
    if (failure->library)
        finding_because(finding, "%s needs %s, which is not found.", failure->library->needed_by,
                        failure->library->name);
    else
        failure_show_need(finding, failure);
    const struct provider *won = diagnosis_provider(failure->diagnosis, winner);
    bool is_earlier = won && won->loaded_earlier && won->found_by != FOUND_BY_LD_LIBRARY_PATH &&
                      !text_equal(won->requested_by, failure->needer);
    if (is_earlier && won->tag_owner && trace_owner(trace, won->requested_by))
        finding->title = text_format("%s loads its own %s first, and %s needs another.",
                                     words_user(trace, won->requested_by),
                                     text_or(library_stem(winner), path_name(winner)),
                                     words_user(trace, failure->user));
    if (won)
        list_push(&finding->because, why_it_won(trace, won->found_by, won->tag_owner,
                                                is_earlier ? won->requested_by : NULL));
    else if (replay)
        finding_because(finding, "%s comes from %s.", winner, replay_variable(replay));
    if (good)
        finding_evidence(finding, "The copy that fits is %s", good);
    failure_attach(finding, failure);
}

/* cuDNN and NCCL have one soname for every CUDA, so the package has to tell: -cu12, -cuda-13. */
static long cuda_major_of(const struct trace *trace, const struct file *file)
{
    const char *name = package_name_normalize(maybe(trace_package(trace, file->package), name));
    return version_part(text_matches(name, "*-cu[1-9][0-9]") ? strrchr(name, 'u') + 1
                                                             : text_after(name, "-cuda-"),
                        0);
}

static bool is_worse(const struct trace *trace, const struct file *winner, const struct file *own)
{
    long major = cuda_major_of(trace, winner), own_major = cuda_major_of(trace, own);
    return files_compare_versions(winner, own) < 0 ||
           library_is_other_major(winner->soname, own->soname) ||
           (major > 0 && own_major > 0 && major != own_major);
}

/* It loaded, but is older than the copy that it displaced, or of another major. */
static void report_displacement(const struct trace *trace, struct finding *finding,
                                const struct load *load)
{
    const struct file *winner = trace_file(trace, load->path);
    const struct file *own = trace_file(trace, load->own_copy->path);
    if (!winner || !own || !is_worse(trace, winner, own) || family_is_mixed(trace, load))
        return;
    add_shadow(trace, finding, winner->path, own->path, load->own_copy);
    finding_because(finding, "%s loaded %s in place of %s.", words_file(trace, load->requested_by),
                    winner->path, own->path);
    bool is_earlier =
        any_of(rival, winner->rivals,
               text_equal(rival->path, own->path) && rival->loss == LOST_TO_EARLIER) ||
        (load->found_by == FOUND_BY_PATH && load->requested_by);
    list_push(&finding->because, why_it_won(trace, load->found_by, load->tag_owner,
                                            is_earlier ? load_asker(load) : NULL));
    if (!load->own_copy->resolves && !library_name_version(load->name))
        finding->fix.advice =
            text_format("It was asked for as plain %s. Put a link of that name to %s in a folder "
                        "that is searched earlier, or take %s off the search path.",
                        path_name(load->name), own->path, path_parent(winner->path));
}

void rule_library_shadowed(const struct trace *trace, struct finding *finding)
{
    failure_list failures = failures_with(trace, FAULT_SHADOWED, IMPACT_DEGRADED);
    list_each (failure, &failures)
        report_failure(trace, finding, failure);
    struct map seen = {0};
    list_each (load, &trace->loads)
        if (load->own_copy && load->path && !library_is_of_driver(load->path) &&
            map_add(&seen, load->path))
            report_displacement(trace, finding, load);
}
