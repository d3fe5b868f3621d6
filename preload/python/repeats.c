#include "preload/python/repeats.h"

#include "preload/runtime/system.h"

enum {
    KEPT_MAX = 256, /* of each fate, so that a noisy log does not crowd out a worker's death */
    KEPT_PER_PLACE_MAX = 4,
};

static struct kept {
    uint32_t pid;
    size_t count;
    PyObject *last; /* only compared */
    struct exception_mark marks[KEPT_MAX];
} kept_by_fate[EXCEPTION_FATE_COUNT];

static bool is_news(const struct kept *kept, size_t first, struct exception_mark mark)
{
    int at_place = 0;
    for (size_t index = first; index < kept->count; index++)
        if (kept->marks[index].place == mark.place &&
            (kept->marks[index].words == mark.words || ++at_place == KEPT_PER_PLACE_MAX))
            return false;
    return true;
}

bool repeats_admit(PyObject *exception, enum exception_fate fate)
{
    struct kept *kept = &kept_by_fate[fate];
    uint32_t pid = system_pid();
    if (kept->pid != pid)
        kept->count = 0;
    kept->pid = pid;
    if (kept->count == KEPT_MAX)
        return false;
    struct exception_mark mark = exception_mark(exception);
    /* In a notebook it matters which error came last, so one that comes back is news. */
    size_t first = fate == EXCEPTION_IN_NOTEBOOK && kept->count ? kept->count - 1 : 0;
    /* unittest cuts a traceback short between two readings, which changes its place. */
    bool was_cut = fate == EXCEPTION_IN_TEST && kept->count && kept->last == exception &&
                   kept->marks[kept->count - 1].words == mark.words;
    if (was_cut || !is_news(kept, first, mark))
        return false;
    kept->last = exception;
    kept->marks[kept->count++] = mark;
    return true;
}
