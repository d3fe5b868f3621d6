/* Sorts the loader's events into requests. With an auditor, each object follows its own search.
 * Without one, objects are matched by name to a dlopen or a DT_NEEDED entry. */
#include <inttypes.h>
#include <stdio.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "fold/request.h"
#include "fold/trails.h"

/* A record, and where it belongs. */
struct event {
    struct fold *fold;
    struct fold_process *owner;
    const struct record *record;
    char thread[12];
    struct request *request; /* the thread's open one, or NULL */
};

static struct request *event_begin_request(struct event *event)
{
    request_settle(event->request, false);
    event->request = request_create(event->fold, event->owner);
    map_put(&event->owner->threads, text_copy(event->thread), event->request);
    return event->request;
}

static struct request *event_startup(struct event *event)
{
    if (!event->owner->startup)
        event->owner->startup = event_begin_request(event);
    return event->owner->startup;
}

static bool is_preloaded(const struct fold_process *owner, const char *name)
{
    string_list entries =
        text_words(variables_get(&owner->process->environment, "LD_PRELOAD"), ": ");
    return strings_contain(&entries, name);
}

static void fold_attempt(struct event *event)
{
    const struct record *record = event->record;
    struct record_attempt body;
    record_body(record, &body, sizeof body);
    const char *name = record_string(record, 0);
    if (!name)
        return;
    struct request *request = event_begin_request(event);
    request->attempt_flags = body.flags;
    request->candidate = body.identity;
    request->candidate_path = name;
    struct load *load = request_add_load(request, LOAD_DLOPEN, name, record->time_ns);
    load->requested_by = record_string(record, 1);
    load->python_caller = record_string(record, 2);
    load->python_function = record_string(record, 3);
    map_put(&event->owner->attempts, path_name(name), request);

    if ((body.flags & ATTEMPT_NAMESPACE) && !event->owner->process->audited)
        trace_add_gap(event->fold->trace, GAP_OTHER,
                      "dlmopen was asked for %s, and only the auditor can see what it loads", name);
}

static struct load *begin_dependency_search(struct event *event, const char *name)
{
    struct request *request = event->request ? event->request : event_begin_request(event);
    request_end_search(request);
    /* Preloads come first, and those of /etc/ld.so.preload are the ones that no object names. */
    bool is_preload = request == event->owner->startup &&
                      (is_preloaded(event->owner, name) ||
                       (!process_find_needer(event->owner, name) && !request->past_preloads));
    request->past_preloads = !is_preload;
    return request_add_load(request, is_preload ? LOAD_PRELOADED : LOAD_NEEDED, name,
                            event->record->time_ns);
}

/* libc's own loads, such as NSS modules, pass no stub. */
static struct load *begin_dlopen_search(struct event *event, const char *name)
{
    const struct request *request = event->request;
    if (request && !request->active && request->opening && text_equal(request->opening->name, name))
        return request->opening;
    return request_add_load(event_begin_request(event), LOAD_DLOPEN, name, event->record->time_ns);
}

static void fold_search(struct event *event)
{
    struct record_search body;
    record_body(event->record, &body, sizeof body);
    const char *path = record_string(event->record, 0);
    if (!path)
        return;
    if (body.stage == SEARCH_NAME) {
        struct load *load = body.dependency ? begin_dependency_search(event, path)
                                            : begin_dlopen_search(event, path);
        /* Behind another preload's dlopen, the loader searches on that one's behalf. */
        load->requested_by = text_or(record_string(event->record, 1), load->requested_by);
        load->trail_observed = true;
        event->request->searching = load;
        request_activate(event->fold, event->request);
    } else if (event->request && event->request->searching) {
        trails_add_step(event->fold, event->request->searching, body.stage, path);
    } else {
        return;
    }
    event->request->candidate = body.identity;
    event->request->candidate_path = path;
}

static void fold_misses(struct event *event)
{
    struct load *searching = event->request ? event->request->searching : NULL;
    trails_add_misses(event->fold, searching, event->record);
    if (searching)
        event->request->candidate = (struct record_identity){0};
}

/* An object that calls no __gmon_start__ can be seen so late that its dlopen looked failed. */
static bool request_awaits(const struct request *request, const char *opened,
                           struct record_identity identity)
{
    const struct load *load = request ? request->opening : NULL;
    if (!load || request->active || !text_equal(path_name(load->name), path_name(opened)))
        return false;
    if (request->settled &&
        (!load->failure_inferred || process_find_needer(request->owner, path_name(opened))))
        return false;
    return !text_contains(load->name, "/") || text_contains(load->name, "$") || !identity.inode ||
           request->candidate.inode == identity.inode;
}

static void fold_unsearched_startup(struct event *event, const char *opened, uint64_t flags)
{
    struct request *request = event_startup(event);
    const char *name = path_name(opened);
    enum load_kind kind = LOAD_NEEDED;
    if (flags & LOAD_FLAG_INTERPRETER)
        kind = LOAD_INTERPRETER;
    else if (is_preloaded(event->owner, opened) || is_preloaded(event->owner, name))
        kind = LOAD_PRELOADED;
    if (!is_preloaded(event->owner, name) &&
        (kind != LOAD_NEEDED || !process_find_needer(event->owner, name)))
        name = opened;
    struct load *load = request_add_load(request, kind, name, event->record->time_ns);
    request_map(request, load, event->record);
    if (flags & (LOAD_FLAG_PROGRAM | LOAD_FLAG_TRACER))
        load->name = NULL;
}

/* A late scan may run on another thread than the dlopen did. */
static void fold_unsearched(struct event *event, const char *opened, const struct record_load *body)
{
    const char *name = path_name(opened);
    struct request *request = event->request;
    if (!request_awaits(request, opened, body->identity))
        request = map_get(&event->owner->attempts, name);
    struct load *load;
    if (request_awaits(request, opened, body->identity)) {
        load = request->opening;
    } else {
        request = event->request;
        bool needed = process_find_needer(event->owner, name);
        bool follows_dlopen = request && request->opening && request->opening->path;
        if (follows_dlopen && (needed || request->needs_unknown)) {
            load = request_add_load(request, LOAD_NEEDED, name, event->record->time_ns);
        } else {
            request = request_create(event->fold, event->owner);
            load = request_add_load(request, needed ? LOAD_NEEDED : LOAD_DLOPEN, name,
                                    event->record->time_ns);
        }
    }
    request_activate(event->fold, request);
    request_map(request, load, event->record);
}

static void fold_load(struct event *event)
{
    struct record_load body;
    record_body(event->record, &body, sizeof body);
    const char *path = record_string(event->record, 0);
    const char *opened = text_or(record_string(event->record, 1), path);
    if (body.flags & LOAD_FLAG_PROGRAM) {
        event->owner->process->executable = text_or(path, event->owner->process->executable);
        fold_unsearched_startup(event, text_or(opened, ""), body.flags);
        return;
    }
    if (!path)
        return;
    struct load *searching = event->request ? event->request->searching : NULL;
    if (searching) {
        request_map(event->request, searching, event->record);
        if (body.flags & LOAD_FLAG_TRACER)
            searching->name = NULL;
    } else if (body.flags & LOAD_FLAG_STARTUP) {
        fold_unsearched_startup(event, opened, body.flags);
    } else {
        fold_unsearched(event, opened, &body);
    }
}

static void fold_end(struct event *event)
{
    /* A child cannot unload what its parent keeps. */
    struct load *load = map_get(&event->owner->loads, record_string(event->record, 0));
    if (!load)
        return;
    if (event->record->type == RECORD_UNLOAD) {
        load->unloaded = true;
        load->unloaded_ns = event->record->time_ns;
        return;
    }
    if (event->request) {
        request_end_search(event->request);
        event->request->undone = true;
    }
    load->failed = true;
}

static void fold_initializers(struct event *event)
{
    struct load *load = map_get(&event->owner->loads, record_string(event->record, 0));
    if (load)
        load->initializing = event->record->type == RECORD_INITIALIZING;
}

static void fold_error(struct event *event)
{
    if (!event->request || !event->request->opening)
        return;
    event->request->opening->error = record_string(event->record, 0);
    request_settle(event->request, false);
}

void fold_loader_record(struct fold *fold, struct fold_process *owner, const struct record *record)
{
    struct event event = {.fold = fold, .owner = owner, .record = record};
    snprintf(event.thread, sizeof event.thread, "%" PRIx32, record->thread);
    event.request = map_get(&owner->threads, event.thread);
    if (event.request && event.request->settled)
        event.request = NULL;

    switch (record->type) {
    case RECORD_STARTED:
        request_settle(owner->startup, false);
        break;
    case RECORD_ATTEMPT:
        fold_attempt(&event);
        break;
    case RECORD_SEARCH:
        fold_search(&event);
        break;
    case RECORD_MISSES:
        fold_misses(&event);
        break;
    case RECORD_LOAD:
        fold_load(&event);
        break;
    case RECORD_LOAD_UNDONE:
    case RECORD_UNLOAD:
        fold_end(&event);
        break;
    case RECORD_INITIALIZING:
    case RECORD_INITIALIZED:
        fold_initializers(&event);
        break;
    case RECORD_LOADER_ERROR:
        fold_error(&event);
        break;
    default:
        break;
    }
}

static void mark_unfinished(const struct request *request)
{
    bool died = request->owner->process->exit_signal.known && !request->owner->executed_another;
    bool was_open = false;
    list_each (load, &request->loads) {
        load->initializing &= died;
        was_open |= load->initializing;
    }
    list_each (load, &request->loads)
        load->unfinished = was_open;
}

void fold_loads_finish(struct fold *fold)
{
    list_each (request, &fold->requests) {
        if (request->position != request_index || request->owner->replaced)
            continue;
        request_settle(request, true);
        mark_unfinished(request);
        list_each (load, &request->loads)
            if (load->name && !text_equal(path_name(load->name), PRELOAD_FILE))
                list_push(&fold->trace->loads, load);
    }
}
