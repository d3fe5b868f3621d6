#include "views/compare/job.h"

#include <inttypes.h>
#include <signal.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "blame/ending.h"
#include "views/compare/rank_slices.h"
#include "words/phrases.h"

enum {
    MOST_NAMED_RANGES = 6,
    MOST_NAMED_HOSTS = 2,
};

struct job *job_create(void)
{
    struct job *job = NEW(struct job);
    job->pool = pool_current();
    return job;
}

struct rank *rank_of(const struct trace *trace)
{
    struct rank *rank = NEW(struct rank);
    *rank = (struct rank){trace->run.rank, text_copy(trace->run.host), text_copy(trace->source)};
    return rank;
}

static enum trouble trouble_of(const struct trace *trace, const finding_list *findings)
{
    enum severity worst = findings->count ? findings->items[0]->severity : SEVERITY_NOTE;
    if (worst == SEVERITY_ERROR)
        return TROUBLE_ERROR;
    if (ending_of(trace)->failed)
        return TROUBLE_FAILED;
    return worst == SEVERITY_WARNING ? TROUBLE_WARNING : TROUBLE_NONE;
}

static void add_rank(struct job *job, const struct trace *trace, const finding_list *findings,
                     struct optional number)
{
    const struct profile *profile = profile_of(trace, findings);
    const char *signature = profile_signature(profile);
    enum trouble trouble = trouble_of(trace, findings);
    bool was_stopped = trouble < TROUBLE_ERROR && !ending_of(trace)->root &&
                       (optional_is(trace->run.exit_signal, SIGTERM) ||
                        optional_is(trace->run.exit_signal, SIGKILL));

    struct pool *callers_pool = pool_use(job->pool);
    struct rank_group *group = map_get(&job->by_signature, signature);
    if (!group) {
        group = NEW(struct rank_group);
        *group = (struct rank_group){
            .profile = profile_copy(profile), .trouble = trouble, .was_stopped = was_stopped};
        map_put(&job->by_signature, text_copy(signature), group);
        list_push(&job->groups, group);
    }
    struct rank *rank = rank_of(trace);
    rank->number = number;
    list_push(&group->ranks, rank);
    job->rank_count++;
    pool_use(callers_pool);
}

void job_add(struct job *job, const struct trace *trace, const finding_list *findings)
{
    rank_slice_list slices = rank_slices_of(trace);
    if (slices.count <= 1) {
        add_rank(job, trace, findings, slices.count ? slices.items[0]->run.rank : trace->run.rank);
        return;
    }
    list_each (slice, &slices) {
        struct pool *scratch = pool_create(), *callers_pool = pool_use(scratch);
        finding_list own_findings = rank_slice_findings(slice, findings);
        add_rank(job, slice, &own_findings, slice->run.rank);
        pool_use(callers_pool);
        pool_destroy(scratch);
    }
}

static int compare_ranks(const void *left, const void *right)
{
    int64_t first = ((const struct rank *)left)->number.value;
    int64_t second = ((const struct rank *)right)->number.value;
    return (first > second) - (first < second);
}

static bool is_more_usual(const struct rank_group *group, const struct rank_group *other)
{
    if (group->ranks.count != other->ranks.count)
        return group->ranks.count > other->ranks.count;
    if (group->trouble != other->trouble)
        return group->trouble < other->trouble;
    return compare_ranks(group->ranks.items[0], other->ranks.items[0]) < 0;
}

static int oddness(const struct rank_group *group)
{
    const struct difference *leading = list_first(&group->differences);
    return leading ? WEIGHT_SETTING - (int)leading->weight : -1;
}

static int oddest_first(const void *left, const void *right)
{
    const struct rank_group *first = left, *second = right;
    if (oddness(first) != oddness(second))
        return oddness(second) - oddness(first);
    if (first->trouble != second->trouble)
        return (int)second->trouble - (int)first->trouble;
    return (first->ranks.count > second->ranks.count) - (first->ranks.count < second->ranks.count);
}

/* All that it did, a group that failed did too. */
static bool is_cut_short(const struct job *job, const struct rank_group *group)
{
    list_each (failed, &job->groups) {
        if (!group->was_stopped || failed->was_stopped || failed->trouble < TROUBLE_FAILED)
            continue;
        difference_list differences =
            differences_between(group->profile, failed->profile, COMPARE_EXACTLY);
        bool has_its_own = false;
        list_each (difference, &differences)
            has_its_own |= difference->sides[0].present && difference->weight != WEIGHT_ENDING &&
                           difference->weight != WEIGHT_SETTING;
        if (!has_its_own)
            return true;
    }
    return false;
}

static void set_aside_cut_short(struct job *job)
{
    rank_group_list kept = {0};
    list_each (group, &job->groups) {
        list_sort(&group->ranks, compare_ranks);
        if (is_cut_short(job, group))
            list_push(&job->cut_short, group);
        else
            list_push(&kept, group);
    }
    job->groups = kept;
}

void job_finish(struct job *job)
{
    set_aside_cut_short(job);
    const struct rank_group *usual = NULL;
    list_each (group, &job->groups)
        if (!usual || is_more_usual(group, usual))
            usual = group;
    list_each (group, &job->groups)
        if (usual && group != usual)
            group->differences =
                differences_between(group->profile, usual->profile, COMPARE_EXACTLY);
    list_sort(&job->groups, oddest_first);
}

const struct rank *job_telling_rank(const struct job *job)
{
    const struct rank_group *worst = job->groups.items[0];
    list_each (group, &job->groups)
        if (group->trouble > worst->trouble)
            worst = group;
    return worst->ranks.items[0];
}

const char *rank_name(const struct rank *rank)
{
    const char *name = rank->number.known ? text_format("rank %" PRId64, rank->number.value)
                                          : text_or(path_name(rank->source), "a run");
    return rank->host ? text_format("%s on %s", name, rank->host) : name;
}

static string_list rank_ranges(const struct rank_group *group)
{
    string_list ranges = {0};
    struct optional start = {0}, end = {0};
    list_each (rank, &group->ranks) {
        if (!rank->number.known) {
            list_push(&ranges, text_or(path_name(rank->source), "a run"));
            start.known = false;
            continue;
        }
        if (start.known && (uint64_t)rank->number.value - (uint64_t)end.value <= 1)
            ranges.count--;
        else
            start = rank->number;
        end = rank->number;
        list_push(&ranges, start.value == end.value
                               ? text_format("%" PRId64, start.value)
                               : text_format("%" PRId64 "-%" PRId64, start.value, end.value));
    }
    return ranges;
}

const char *rank_group_name(const struct rank_group *group)
{
    const struct rank *first = group->ranks.items[0];
    if (group->ranks.count == 1)
        return rank_name(first);
    string_list ranges = rank_ranges(group), hosts = {0};
    struct map seen = {0};
    list_each (rank, &group->ranks)
        if (rank->host && map_add(&seen, rank->host))
            list_push(&hosts, rank->host);
    const char *where = hosts.count > MOST_NAMED_HOSTS ? phrase_count(hosts.count, "host")
                                                       : phrase_list(&hosts, MOST_NAMED_HOSTS);
    return text_format("%s%s%s%s", first->number.known ? "ranks " : "",
                       phrase_list(&ranges, first->number.known ? MOST_NAMED_RANGES : 2),
                       hosts.count ? " on " : "", where);
}
