#include "facts/search/search.h"

#include "base/text.h"
#include "facts/describe.h"
#include "facts/search/captures.h"
#include "facts/search/ending.h"
#include "facts/search/failure.h"
#include "facts/search/idle.h"
#include "facts/search/link.h"
#include "facts/search/repeats.h"
#include "facts/search/rivals.h"
#include "facts/search/snapshot.h"
#include "facts/search/trail.h"

/* Follows one process's loads in order, and keeps its image as the loader had it. */
struct walk {
    const struct history *history;
    struct image *image;
    size_t loaded;       /* how many loads have succeeded */
    size_t named;        /* how many objects have had their dependencies named */
    object_list leaving; /* objects that are unloaded at some point */
    object_list doomed;  /* objects of a request that fails */
};

static void remove_unloaded(struct walk *walk, int64_t now_ns)
{
    object_list staying = {0};
    list_each (object, &walk->leaving) {
        object->removed = object->load->unloaded_ns < now_ns;
        if (!object->removed)
            list_push(&staying, object);
    }
    walk->leaving = staying;
}

static void remove_doomed(struct walk *walk)
{
    list_each (object, &walk->doomed)
        object->removed = true;
    walk->doomed.count = 0;
}

/* A dependency that led to a loaded file gave it another name, which later requests match. */
static void name_dependencies(struct walk *walk)
{
    for (; walk->named < walk->image->objects.count; walk->named++) {
        const struct object *object = walk->image->objects.items[walk->named];
        if (!object->removed)
            list_each (name, &object->binary->elf->needed)
                link_dependency(walk->image, object, name);
    }
}

static void diagnose(const struct walk *walk, struct load *load)
{
    struct search_model *model = walk->history->model;
    const char *key =
        text_format("%s %zu %d %s\n%s\n%s", walk->history->key, walk->loaded, load->recovered,
                    load->name, text_or(load->requested_by, ""), text_or(load->error, ""));
    load->diagnosis = map_get(&model->conclusions, key);
    if (!load->diagnosis) {
        load->diagnosis = failure_of_dlopen(walk->history, walk->image, load);
        map_put(&model->conclusions, key, load->diagnosis);
    }
    if (load->path)
        describe_file(model->trace, load->path);
}

static void follow_load(struct walk *walk, struct load *load, bool is_inherited)
{
    bool is_request = load->kind == LOAD_DLOPEN || load->kind == LOAD_PRELOADED;
    if (is_request) {
        remove_doomed(walk);
        if (load->kind == LOAD_DLOPEN)
            name_dependencies(walk);
        remove_unloaded(walk, load->time_ns);
    }
    if (load->failure_inferred && trail_ends_at_loaded_file(walk->image, load)) {
        load->name = NULL;
        return;
    }
    if (!is_inherited)
        trail_explain(walk->image, load);
    if (is_request && load->failed && (load->kind == LOAD_DLOPEN || !load->path))
        diagnose(walk, load);

    struct object *object = history_add_load(walk->image, load);
    walk->loaded += !load->failed;
    if (object && load->failed && !walk->history->process->never_started)
        list_push(&walk->doomed, object);
    else if (object && load->unloaded)
        list_push(&walk->leaving, object);
}

static void explain_process(struct search_model *model, struct process *process)
{
    struct history history = history_of(model, process);
    if (model->trace->run.kind == RUN_SNAPSHOT)
        snapshot_infer_requests(&history);
    else if (!ending_is_suspect(model->trace, process) && !captures_are_sought(&history) &&
             repeats_explain(&history))
        return;
    history_mark_recoveries(&history);

    struct walk walk = {.history = &history, .image = image_create(model, history.settings)};
    list_each (load, &history.loads)
        follow_load(&walk, load, load_index < history.inherited);
    remove_doomed(&walk);
    rivals_explain(&history, walk.image);
    captures_find(&history, walk.image);
    idle_libraries_find(&history, walk.image);
    ending_explain(&history, walk.image);
}

/* The loads that turned out to be none have lost their names. */
static void remove_nameless_loads(struct trace *trace)
{
    load_list kept = {0};
    list_each (load, &trace->loads)
        if (load->name)
            list_push(&kept, load);
    trace->loads = kept;
    trace_index(trace);
}

void search_explain(struct trace *trace)
{
    struct search_model model = {.trace = trace};
    trace_index(trace);
    list_each (load, &trace->loads)
        if (load->path && !load->failed)
            map_add(&model.loaded, load->path);
    ending_add_unstarted_command(&model);
    list_each (process, &trace->processes)
        if (process->executable && (process->loads.count || !process->forked))
            explain_process(&model, process);
    binaries_close(&model.binaries);
    remove_nameless_loads(trace);
}
