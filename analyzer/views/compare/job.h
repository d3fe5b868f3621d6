/* The ranks of a job, folded into groups that loaded the same. They come from one trace of the
 * whole job, or from a trace for each rank or node. */
#pragma once

#include "views/compare/differences.h"

struct rank {
    struct optional number; /* unknown for a trace that was no rank: its source names it */
    const char *host;
    const char *source;
};

/* How much went wrong in a trace. The report tells the story of the worst. */
enum trouble {
    TROUBLE_NONE,
    TROUBLE_WARNING,
    TROUBLE_FAILED,
    TROUBLE_ERROR,
};

struct rank_group {
    const struct profile *profile;
    enum trouble trouble;
    bool was_stopped; /* from outside, as a launcher does once one rank has failed */
    LIST(struct rank) ranks;
    difference_list differences; /* from the usual group, whose side is the second */
};

typedef LIST(struct rank_group) rank_group_list;

struct job {
    struct pool *pool;
    rank_group_list groups;    /* once finished: the oddest first, and the usual one last */
    rank_group_list cut_short; /* stopped on the way to where a failed group got */
    struct map by_signature;
    size_t rank_count;
};

struct job *job_create(void);

/* Copies what it keeps, so neither the trace nor the current pool need outlive the call. */
void job_add(struct job *job, const struct trace *trace, const finding_list *findings);
void job_finish(struct job *job);

/* The rank whose trace has the most to tell: one in the worst trouble, and the oddest of those. */
const struct rank *job_telling_rank(const struct job *job);

/* A copy in the current pool of what names the trace. */
struct rank *rank_of(const struct trace *trace);
/* "rank 2 on node7", or the name of its trace. */
const char *rank_name(const struct rank *rank);
/* "ranks 0-2, 5 on node1 and node2". */
const char *rank_group_name(const struct rank_group *group);
