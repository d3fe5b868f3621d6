#include "facts/search/symbols.h"

#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "base/version.h"

/* The loader only warns of a library that has no versions at all. */
static bool satisfies_version(const struct binary *binary, const char *name)
{
    const elf_version_list *versions = elf_defined_versions(binary->elf);
    list_each (version, versions)
        if (text_equal(version->name, name))
            return true;
    return versions->count == 0 || text_equal(binary->elf->soname, name);
}

bool symbols_meet_need(const struct binary *binary, const struct unmet_need *need)
{
    return need->symbol ? elf_find_symbol(binary->elf, need->symbol, need->version, NULL)
                        : satisfies_version(binary, need->version);
}

static struct unmet_need *new_need(struct image *image, struct object *needer, const char *symbol,
                                   const char *version, const char *version_file)
{
    struct unmet_need *need = NEW(struct unmet_need);
    *need = (struct unmet_need){needer, text_copy(symbol), version,
                                version_file ? link_dependency(image, needer, version_file) : NULL};
    return need;
}

unmet_need_list symbols_find_missing_versions(struct image *image, const object_list *objects)
{
    unmet_need_list missing = {0};
    list_each (object, objects)
        list_each (version, elf_needed_versions(object->binary->elf)) {
            struct unmet_need *need = new_need(image, object, NULL, version->name, version->file);
            if (!version->weak && need->provider &&
                !symbols_meet_need(need->provider->binary, need))
                list_push(&missing, need);
        }
    return missing;
}

struct object *symbols_find_definition(const object_list *objects, const char *name,
                                       const char *version)
{
    list_each (object, objects)
        if (!object->removed && elf_find_symbol(object->binary->elf, name, version, NULL))
            return object;
    return NULL;
}

static bool is_import(const struct elf_symbol *symbol)
{
    return *symbol->name && !symbol->weak && !symbol->local && !symbol->defined;
}

unmet_need_list symbols_find_missing(struct image *image, const object_list *objects)
{
    unmet_need_list missing = {0};
    list_each (object, objects) {
        /* Nearly every symbol is in the closure, which is far shorter than the whole image. */
        object_list closure = link_closure(image, object);
        size_t count = elf_symbol_count(object->binary->elf);
        struct elf_symbol symbol;
        for (size_t index = 0; index < count; index++)
            if (elf_symbol_at(object->binary->elf, index, &symbol) && is_import(&symbol) &&
                !symbols_find_definition(&closure, symbol.name, symbol.version) &&
                !symbols_find_definition(&image->objects, symbol.name, symbol.version))
                list_push(&missing, new_need(image, object, symbol.name, symbol.version,
                                             symbol.version_file));
    }
    return missing;
}

struct unmet_need *symbols_find_need(struct image *image, const object_list *objects,
                                     const char *name)
{
    list_each (object, objects) {
        size_t count = elf_symbol_count(object->binary->elf);
        struct elf_symbol symbol;
        for (size_t index = 0; index < count; index++)
            if (elf_symbol_at(object->binary->elf, index, &symbol) && is_import(&symbol) &&
                text_equal(symbol.name, name))
                return new_need(image, object, name, symbol.version, symbol.version_file);
    }
    return NULL;
}

const char *symbols_newest_version(const struct binary *binary, const char *version)
{
    size_t series = strcspn(version, "0123456789");
    const char *newest = NULL;
    list_each (defined, elf_defined_versions(binary->elf)) {
        const char *name = defined->name;
        if (strncmp(name, version, series) == 0 && isdigit((unsigned char)name[series]) &&
            (!newest || version_compare(name + series, newest + series) > 0))
            newest = name;
    }
    return newest;
}
