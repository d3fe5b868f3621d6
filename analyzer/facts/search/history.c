#include "facts/search/history.h"

#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "knowledge/components.h"

static void add_inherited(const struct trace *trace, const struct process *child, load_list *loads)
{
    /* Parents come first in a trace, which also keeps a damaged one from looping. */
    const struct process *parent = child->forked ? trace_process(trace, child->parent) : NULL;
    if (!parent || parent->id >= child->id)
        return;
    add_inherited(trace, parent, loads);
    list_each (load, &parent->loads)
        if (!load->failed && load->time_ns <= child->started_ns)
            list_push(loads, load);
}

/* FNV-1a, over the NUL too. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    text = text_or(text, "");
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

/* Only then do processes in different folders differ. */
static bool directory_matters(const struct history *history)
{
    list_each (load, &history->loads) {
        if (load->failed || (text_contains(load->name, "/") && load->name[0] != '/'))
            return true;
        list_each (step, &load->trail)
            if (step->path[0] != '/')
                return true;
    }
    return text_matches_any(history->settings.library_path, "[!/]* *[:;][!/]* *[:;]");
}

static const char *history_key(const struct history *history)
{
    const struct image_settings *settings = &history->settings;
    uint64_t hash = hash_text(UINT64_C(0xcbf29ce484222325), settings->executable);
    hash = hash_text(hash, directory_matters(history) ? settings->directory : NULL);
    hash = hash_text(hash, settings->library_path);
    hash = hash_text(hash, history->has_path_option ? "option" : "variable");
    hash = hash_text(hash, settings->preload);
    list_each (load, &history->loads)
        if (!load->failed)
            hash = hash_text(hash, load->opened);
    return text_format("%jx", (uintmax_t)hash);
}

/* The value of --library-path, when the command is the loader. The options are those of ld.so(8)
 * and `ld.so --help`; the first word that belongs to none is the program. */
static const char *library_path_option(const string_list *arguments)
{
    static const char with_value[] =
        "--argv0 --audit --glibc-hwcaps-* --inhibit-rpath --library-path --preload";
    if (!text_matches_any(path_name(list_first(arguments)), "ld.so ld-*.so*"))
        return NULL;
    const char *value = NULL, *const *words = arguments->items;
    for (size_t at = 1; at + 1 < arguments->count && text_starts_with(words[at], "--"); at++) {
        if (text_equal(words[at], "--library-path"))
            value = words[at + 1];
        at += text_matches_any(words[at], with_value);
    }
    return value;
}

struct history history_of(struct search_model *model, struct process *process)
{
    const char *option = library_path_option(&process->arguments);
    struct history history = {.model = model, .process = process, .has_path_option = option};
    history.settings = (struct image_settings){
        .executable = process->executable,
        .directory = process->directory,
        .library_path = text_or(option, variables_get(&process->environment, "LD_LIBRARY_PATH")),
        .preload = variables_get(&process->environment, "LD_PRELOAD"),
    };
    add_inherited(model->trace, process, &history.loads);
    history.inherited = history.loads.count;
    list_each (load, &process->loads)
        list_push(&history.loads, load);
    history.key = history_key(&history);
    return history;
}

struct object *history_requester(struct image *image, const struct load *load)
{
    if (load->kind == LOAD_PRELOADED)
        return image->program;
    if (!load->requested_by)
        return NULL;
    struct object *requester = image_find_file(image, image_binary(image, load->requested_by));
    return requester ? requester : image_find(image, load->requested_by);
}

struct object *history_add_load(struct image *image, struct load *load)
{
    if (!load->path || load->kind == LOAD_INTERPRETER)
        return NULL;
    struct object object = {
        .binary = binaries_get_real(&image->model->binaries, load->path),
        .kind = load->kind,
        .name = load->name,
        .opened = text_or(load->opened, load->path),
        .requester = history_requester(image, load),
        .found_by = load->found_by,
        .tag_owner = load->tag_owner,
        .load = load,
    };
    struct object *added = image_add(image, object);
    /* A file that is gone has no inode or soname left to find it by. */
    const struct file *file = trace_file(image->model->trace, load->path);
    image_add_name(image, added, load->path);
    image_add_name(image, added, file ? file->soname : NULL);
    return added;
}

/* Python's extensions have names such as _C.so that say nothing of which library they are. */
static const char *stem_of(const struct load *load)
{
    return text_starts_with(path_name(load->name), "lib") ? library_stem(load->name) : NULL;
}

static bool has_same_major(const struct load *failed, const struct load *loaded)
{
    long wanted = version_part(library_name_version(failed->name), 0);
    long had = version_part(
        text_or(library_name_version(loaded->name), library_name_version(loaded->path)), 0);
    return wanted < 0 || wanted == had;
}

/* A later load of any version counts: the program was trying names. So does an earlier one that
 * answers to a shorter form of the name, since asking for that leaves no trace. */
void history_mark_recoveries(const struct history *history)
{
    struct map last_by_path = {0}, last_by_stem = {0};
    list_each (load, &history->loads) {
        if (load->failed || !load->path)
            continue;
        map_put(&last_by_path, load->path, load);
        if (stem_of(load))
            map_put(&last_by_stem, stem_of(load), load);
    }
    list_each (load, &history->process->loads) {
        if (!load->failed)
            continue;
        const struct load *relative = map_get(&last_by_stem, stem_of(load));
        load->recovered = map_has(&last_by_path, load->path) ||
                          (relative && (relative->time_ns > load->time_ns ||
                                        (!load->path && has_same_major(load, relative))));
    }
}
