#include "facts/copies.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "facts/inventory.h"
#include "facts/packages/conda.h"
#include "facts/packages/rpm.h"
#include "facts/packages/site.h"
#include "facts/reach.h"
#include "knowledge/components.h"
#include "os/disk.h"

struct collection {
    const char *name;
    bool needs_exact_name;
    rival_list copies;
    struct map by_identity;
    struct file *winner; /* when the copies are to be its rivals */
};
typedef LIST(struct collection) collection_list;

/* NULL when there is no such file. Hard links, which conda and uv make, share one. */
static const char *identity_key(const char *path)
{
    struct file_identity identity = identity_of(path);
    return identity.inode ? text_format("%" PRIx64 ":%" PRIx64, identity.device, identity.inode)
                          : NULL;
}

/* The name that was asked for, else a soname, else the linker's name or the file's full one. */
static int name_rank(const char *path, const char *name)
{
    const char *version = library_name_version(path);
    if (text_equal(path_name(path), name))
        return 2;
    return version && !text_matches(version, "*.*.*");
}

static void collect(struct collection *collection, const char *path, enum place place)
{
    if (collection->needs_exact_name && !text_equal(path_name(path), collection->name))
        return;
    const char *key = identity_key(path);
    struct rival *copy = map_get(&collection->by_identity, key);
    if (copy) {
        if (name_rank(path, collection->name) > name_rank(copy->found_as, collection->name))
            copy->found_as = path;
    } else if (key && disk_is_file(path)) {
        copy = NEW(struct rival);
        *copy = (struct rival){.found_as = path, .place = place};
        list_push(&collection->copies, copy);
        map_put(&collection->by_identity, key, copy);
    }
}

static void collect_in_reach(struct collection *collection, const struct reach *reach)
{
    const char *start = text_format("%s.so", library_stem(collection->name));
    size_t length = strlen(start);
    list_each (folder, &reach->folders)
        list_each (name, &folder->names)
            /* Not libstdc++.so.6.0.30-gdb.py, or a .so.12.bak that was put out of the way. */
            if (strncmp(name, start, length) == 0 &&
                !name[length + strspn(name + length, ".0123456789")])
                collect(collection, path_join(folder->path, name), folder->place);
}

static void collect_paths(struct collection *collection, string_list paths, enum place place)
{
    list_each (path, &paths)
        collect(collection, path, place);
}

/* A package may keep a library in any folder of its own. */
static void collect_in_records(struct trace *trace, struct collection *collection,
                               const struct environment *environment)
{
    const char *name = collection->name;
    enum place place = environment->used ? PLACE_ENVIRONMENT : PLACE_ACTIVE_ENVIRONMENT;
    if (environment->kind == ENVIRONMENT_CONDA)
        collect_paths(collection, conda_find_named(trace, environment->prefix, name), place);
    list_each (site, &environment->site_packages)
        collect_paths(collection, site_find_named(trace, site, name), place);
    if (environment->user_site)
        collect_paths(collection, site_find_named(trace, environment->user_site, name),
                      PLACE_USER_SITE);
}

/* Link stubs and a compiler's sysroot stand in for libraries at build time only. */
static bool is_for_linking(const struct rival *copy)
{
    return copy->place != PLACE_LD_LIBRARY_PATH &&
           text_matches_any(copy->found_as, "*/stubs/* */sysroot/*");
}

/* A wheel cannot hold links, so it has the file once under each of its names. */
static bool is_same_in_wheel(const struct file *file, const struct file *other)
{
    return file->origin == ORIGIN_PIP && text_equal(file->package, other->package) &&
           file->size == other->size && text_equal(file->soname, other->soname) &&
           text_equal(path_parent(file->path), path_parent(other->path));
}

static void add_described(struct trace *trace, rival_list *copies, struct rival *copy,
                          const char *name)
{
    const struct file *file = describe_file(trace, copy->found_as);
    copy->path = file->path;
    list_each (other, copies) {
        if (is_same_in_wheel(file, trace_file(trace, other->path))) {
            if (name_rank(copy->found_as, name) > name_rank(other->found_as, name))
                *other = *copy;
            return;
        }
    }
    list_push(copies, copy);
}

static struct collection *collect_copies(struct trace *trace, const struct reach *reach,
                                         const char *name, bool needs_exact_name)
{
    struct collection *collection = NEW(struct collection);
    *collection =
        (struct collection){.name = path_name(name), .needs_exact_name = needs_exact_name};
    if (library_stem(name)) {
        collect_in_reach(collection, reach);
        if (reach->environment)
            collect_in_records(trace, collection, reach->environment);
        collect_in_reach(collection, reach_of_machine(trace));
    }
    return collection;
}

static rival_list describe_copies(struct trace *trace, const struct collection *collection)
{
    rival_list copies = {0};
    list_each (copy, &collection->copies)
        if (!is_for_linking(copy))
            add_described(trace, &copies, copy, collection->name);
    return copies;
}

rival_list copies_of_library(struct trace *trace, int process_id, const char *name)
{
    return describe_copies(trace, collect_copies(trace, reach_of(trace, process_id), name, false));
}

rival_list copies_named(struct trace *trace, int process_id, const char *name)
{
    return describe_copies(trace, collect_copies(trace, reach_of(trace, process_id), name, true));
}

/* Every C++ program loads a libstdc++. Which one matters only when the environment brings its own
 * and another got in first. */
static bool deserves_rivals(const struct file *file, const struct reach *reach)
{
    if (file->state != FILE_PRESENT || library_is_private_copy(file->path))
        return false;
    if (file->component || library_framework(file->path))
        return true;
    const struct environment *environment = reach->environment;
    return environment && environment->kind == ENVIRONMENT_CONDA &&
           !text_equal(file->environment, environment->prefix) &&
           text_equal(library_stem(file->path), "libstdc++");
}

static bool has_rival(const struct file *file, const char *path)
{
    list_each (rival, &file->rivals)
        if (text_equal(rival->path, path))
            return true;
    return false;
}

static void add_rivals(struct trace *trace, const struct collection *collection)
{
    struct file *file = collection->winner;
    const char *own = identity_key(file->path);
    rival_list copies = describe_copies(trace, collection);
    list_each (copy, &copies)
        if (!text_equal(identity_key(copy->path), own) && !has_rival(file, copy->path) &&
            !is_same_in_wheel(file, trace_file(trace, copy->path)))
            list_push(&file->rivals, copy);
}

/* One for each loaded library, and each set of settings that it loaded under. */
static collection_list collect_for_loads(struct trace *trace)
{
    collection_list collections = {0};
    struct map seen = {0};
    const struct reach *reach = NULL;
    int process = 0;
    list_each (load, &trace->loads) {
        struct file *file = load->failed ? NULL : trace_file(trace, load->path);
        if (!file || !(file->component || file->version || library_framework(file->path)))
            continue;
        if (!reach || load->process != process)
            reach = reach_of(trace, load->process);
        process = load->process;
        if (!deserves_rivals(file, reach) ||
            !map_add(&seen, text_format("%s\n%s", file->path, reach->key)))
            continue;
        struct collection *collection =
            collect_copies(trace, reach, text_or(file->soname, file->path), false);
        collection->winner = file;
        list_push(&collections, collection);
    }
    return collections;
}

void copies_add_rivals(struct trace *trace)
{
    collection_list collections = collect_for_loads(trace);
    string_list paths = {0};
    list_each (collection, &collections)
        list_each (copy, &collection->copies)
            list_push(&paths, copy->found_as);
    rpm_prefetch(trace, &paths);
    list_each (collection, &collections)
        add_rivals(trace, collection);
}
