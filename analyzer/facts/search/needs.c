#include "facts/search/needs.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "facts/search/nearest.h"
#include "facts/search/reach.h"
#include "knowledge/components.h"

enum {
    MOST_SYMBOLS = 8
};

const char *needs_name_of(const struct object *object)
{
    /* A wheel may rename its copy and leave the soname, which is what others then ask for. */
    if (object->name && !strchr(object->name, '/') && !library_is_private_copy(object->name))
        return object->name;
    return text_or(object->binary->elf->soname, path_name(object->opened));
}

/* These work only beside the loader that they came with, and version all their symbols. */
static bool is_part_of_glibc(const struct object *object)
{
    return symbols_newest_version(object->binary, "GLIBC_") &&
           !text_starts_with(object->binary->elf->soname, "libgcc_s");
}

static bool meets_all_needs(const struct binary *copy, const struct object *provider,
                            const unmet_need_list *needs)
{
    list_each (need, needs)
        if (need->provider == provider && !symbols_meet_need(copy, need))
            return false;
    return true;
}

const char *needs_better_copy(const struct history *history, const struct image *image,
                              const struct object *provider, const unmet_need_list *needs)
{
    list_each (need, needs) {
        if (need->provider != provider || is_part_of_glibc(provider))
            continue;
        string_list copies = reach_copies(history, image, need->needer, needs_name_of(provider));
        list_each (copy, &copies) {
            const struct binary *binary = image_binary(image, copy);
            if (binary != provider->binary && meets_all_needs(binary, provider, needs))
                return copy;
        }
        break;
    }
    return NULL;
}

/* Where a symbol without a version can be meant to come from. Python's are in the program. */
static object_list possible_providers(struct image *image, const struct unmet_need *need)
{
    object_list possible = {0}, closure = link_closure(image, need->needer);
    if (need->provider) {
        list_push(&possible, need->provider);
        return possible;
    }
    list_each (object, &closure)
        if (!is_part_of_glibc(object))
            list_push(&possible, object);
    return possible;
}

static struct object *provider_by_other_copy(const struct history *history, struct image *image,
                                             const struct unmet_need *need,
                                             const object_list *possible)
{
    list_each (object, possible) {
        string_list copies = reach_copies(history, image, need->needer, needs_name_of(object));
        list_each (copy, &copies)
            if (symbols_meet_need(image_binary(image, copy), need))
                return object;
    }
    return NULL;
}

static void add_symbol(const struct history *history, struct image *image, struct unmet_need *need,
                       struct load_diagnosis *diagnosis)
{
    struct missing_symbol *symbol = NEW(struct missing_symbol);
    *symbol = (struct missing_symbol){.name = need->symbol,
                                      .demangled = nearest_demangle(need->symbol),
                                      .version = need->version,
                                      .needed_by = need->needer->binary->path};
    list_push(&diagnosis->missing_symbols, symbol);
    struct object *holder = symbols_find_definition(&image->objects, need->symbol, need->version);
    if (holder) {
        symbol->out_of_scope = true;
        symbol->provider = holder->binary->path;
        return;
    }
    /* The driver's functions have no version, and too short a prefix to tell them by. */
    if (!need->provider && text_matches(need->symbol, "cu[A-Z]*"))
        need->provider = image_find(image, "libcuda.so.1");
    object_list possible = possible_providers(image, need);
    struct resemblance likeness = nearest_symbol(need->symbol, &possible);
    if (!need->provider && !likeness.nearest)
        need->provider = provider_by_other_copy(history, image, need, &possible);
    if (!need->provider)
        need->provider = likeness.library;
    symbol->provider = need->provider ? need->provider->binary->path : NULL;
    symbol->nearest = likeness.nearest;
    symbol->other_string_abi = likeness.other_string_abi;
}

static void add_version(const struct unmet_need *need, struct load_diagnosis *diagnosis)
{
    struct missing_version *version = NEW(struct missing_version);
    *version = (struct missing_version){
        .name = need->version,
        .needed_by = need->needer->binary->path,
        .provider = need->provider->binary->path,
        .newest = symbols_newest_version(need->provider->binary, need->version),
    };
    list_push(&diagnosis->missing_versions, version);
}

static struct provider *new_provider(const struct object *object)
{
    struct provider *provider = NEW(struct provider);
    *provider = (struct provider){
        .path = object->binary->path,
        .name = needs_name_of(object),
        .opened = object->opened,
        .requested_by = object->requester ? object->requester->binary->path : NULL,
        .found_by = object->found_by,
        .tag_owner = object->tag_owner,
    };
    return provider;
}

void needs_describe(const struct history *history, struct image *image, size_t first_new,
                    const unmet_need_list *needs, struct load_diagnosis *diagnosis)
{
    struct trace *trace = history->model->trace;
    list_each (need, needs) {
        if (!need->symbol)
            add_version(need, diagnosis);
        else if (diagnosis->missing_symbol_count++ < MOST_SYMBOLS)
            add_symbol(history, image, need, diagnosis);
        describe_file(trace, need->needer->binary->path);
    }
    list_each (need, needs) {
        const struct object *object = need->provider;
        if (!object || diagnosis_provider(diagnosis, object->binary->path))
            continue;
        struct provider *provider = new_provider(object);
        provider->loaded_earlier = object->index < first_new;
        const char *better = needs_better_copy(history, image, object, needs);
        provider->better_copy = better ? describe_file(trace, better)->path : NULL;
        describe_file(trace, provider->path);
        list_push(&diagnosis->providers, provider);
    }
}
