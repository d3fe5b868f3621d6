#include "facts/gather.h"

#include "base/progress.h"

static void add_loaded_files(struct trace *trace)
{
    list_each (load, &trace->loads)
        if (load->path)
            trace_add_file(trace, load->path);
}

/* Each step may use what the earlier ones added. */
static const struct {
    const char *activity;
    void (*run)(struct trace *trace);
} steps[] = {
    {"reading the loaded files", add_loaded_files},
};

void facts_gather(struct trace *trace)
{
    array_each (step, steps) {
        progress_step("%s", step->activity);
        step->run(trace);
    }
    progress_end();
}
