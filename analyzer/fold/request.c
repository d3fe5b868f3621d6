#include "fold/request.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

enum {
    FORK_GENERATIONS_MAX = 64
};

struct load *process_find_load(const struct fold_process *owner, const char *key)
{
    struct load *load = NULL;
    for (int depth = 0; owner && !load && depth < FORK_GENERATIONS_MAX; depth++) {
        load = map_get(&owner->loads, key);
        owner = owner->forked_from;
    }
    return load && !load->failed ? load : NULL;
}

struct request *process_find_needer(const struct fold_process *owner, const char *name)
{
    struct request *request = NULL;
    for (int depth = 0; owner && !request && depth < FORK_GENERATIONS_MAX; depth++) {
        request = map_get(&owner->needed, name);
        owner = owner->forked_from;
    }
    return request;
}

/* The newline keeps it apart from names. */
static const char *file_key(struct record_identity identity)
{
    return identity.inode ? text_format("\n%" PRIx64 ":%" PRIx64, identity.device, identity.inode)
                          : NULL;
}

static void remember(struct fold_process *owner, const char *key, const struct load *load)
{
    if (key)
        map_put(&owner->loads, key, load);
}

static struct file_identity identity_of(struct record_identity identity)
{
    return (struct file_identity){identity.device, identity.inode, identity.size,
                                  identity.modified_ns};
}

static void request_enlist(struct fold *fold, struct request *request)
{
    request->position = fold->requests.count;
    list_push(&fold->requests, request);
}

struct request *request_create(struct fold *fold, struct fold_process *owner)
{
    struct request *request = NEW(struct request);
    request->owner = owner;
    request_enlist(fold, request);
    return request;
}

void request_activate(struct fold *fold, struct request *request)
{
    if (!request->active)
        request_enlist(fold, request);
    request->active = true;
}

struct load *request_add_load(struct request *request, enum load_kind kind, const char *name,
                              int64_t time_ns)
{
    struct load *load = NEW(struct load);
    load->process = request->owner->process->id;
    load->time_ns = time_ns;
    load->kind = kind;
    load->name = name;
    list_push(&request->loads, load);
    if (kind == LOAD_DLOPEN)
        request->opening = load;
    return load;
}

static enum found_by rule_of(const struct load *load)
{
    if (load->kind == LOAD_PRELOADED)
        return FOUND_BY_LD_PRELOAD;
    if (load->kind == LOAD_INTERPRETER || text_contains(load->name, "/"))
        return FOUND_BY_PATH;
    const struct search_step *last = list_last(&load->trail);
    return last ? last->rule : FOUND_BY_UNKNOWN;
}

void request_map(struct request *request, struct load *load, const struct record *record)
{
    struct record_load body;
    record_body(record, &body, sizeof body);
    load->path = record_string(record, 0);
    load->opened = text_or(record_string(record, 1), load->path);
    load->identity = identity_of(body.identity);
    load->failed = load->failure_inferred = false;
    load->found_by = rule_of(load);
    load->found_by_observed = load->found_by != FOUND_BY_UNKNOWN;
    request->needs_unknown |= (body.flags & LOAD_FLAG_UNREAD) != 0;
    request->searching = NULL;

    struct fold_process *owner = request->owner;
    const char *keys[] = {load->path, load->name, record_string(record, 2),
                          file_key(body.identity)};
    array_each (key, keys)
        remember(owner, *key, load);
    for (size_t index = 3; index < record->strings.count; index++)
        if (!map_has(&owner->needed, record->strings.items[index]))
            map_put(&owner->needed, record->strings.items[index], request);
}

static void note_candidate(const struct request *request, struct load *load)
{
    const char *path = request->candidate_path;
    if (!request->candidate.inode || !path || load->path)
        return;
    load->identity = identity_of(request->candidate);
    if (text_contains(path, "$"))
        return;
    load->opened = path_join(request->owner->process->directory, path);
    load->path = text_or(disk_real_path(load->opened), load->opened);
}

bool request_end_search(struct request *request)
{
    struct load *load = request->searching;
    if (!load)
        return false;
    request->searching = NULL;
    struct load *same_file = process_find_load(request->owner, file_key(request->candidate));
    if (same_file && !load->error) {
        remember(request->owner, load->name, same_file);
        load->name = NULL;
        return false;
    }
    load->failed = true;
    note_candidate(request, load);
    return true;
}

/* For a dlopen with no search and no new object. Repeats go unrecorded, so an object that was
 * once unloaded may be back. */
static bool silent_attempt_failed(const struct request *request)
{
    const struct fold_process *owner = request->owner;
    const struct load *attempt = request->opening;
    const struct load *match = process_find_load(owner, attempt->name);
    if (!match)
        match = process_find_load(owner, file_key(request->candidate));
    if (attempt->error)
        return !match || match->unloaded || text_contains(attempt->error, attempt->name);
    bool auditor_would_tell = owner->process->audited;
    bool out_of_sight = request->attempt_flags & ATTEMPT_NAMESPACE;
    return !match && !auditor_would_tell && !out_of_sight &&
           !process_find_needer(owner, attempt->name);
}

/* A file that was loaded already becomes global when it is opened again that way. */
static void note_global(const struct request *request)
{
    const struct load *opening = request->opening;
    const char *keys[] = {opening->path, opening->name, file_key(request->candidate)};
    array_each (key, keys) {
        struct load *load = map_get(&request->owner->loads, *key);
        if (load) {
            load->global_ns = load->global_ns ? load->global_ns : opening->time_ns;
            return;
        }
    }
}

static void settle_dlopen(struct request *request, bool died_searching)
{
    struct load *opening = request->opening;
    if (!opening->name)
        return;
    if (request->attempt_flags & ATTEMPT_NO_LOAD) {
        opening->name = NULL;
    } else if (!opening->path && !opening->failed) {
        opening->failed = silent_attempt_failed(request);
        note_candidate(request, opening);
        if (!opening->failed)
            opening->name = NULL;
    } else if (request->undone || died_searching) {
        list_each (load, &request->loads)
            load->failed = true;
    }
    if (!opening->failed)
        opening->error = NULL;
    opening->failure_inferred = opening->failed && !opening->error && !request->undone &&
                                (!request->active || request->candidate.inode);
}

void request_settle(struct request *request, bool final)
{
    if (!request || request->settled)
        return;
    request->settled = true;
    bool search_failed = request_end_search(request);
    if (request->attempt_flags & ATTEMPT_GLOBAL)
        note_global(request);
    if (request->opening)
        settle_dlopen(request, search_failed && final);
}
