#include "base/map.h"

#include <libiberty/hashtab.h>
#include <string.h>

#include "base/pool.h"

struct entry {
    const char *key;
    const void *value;
};

static hashval_t hash_entry(const void *entry)
{
    return htab_hash_string(((const struct entry *)entry)->key);
}

static int entries_equal(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->key, ((const struct entry *)right)->key) == 0;
}

static const struct entry *find_entry(const struct map *map, const char *key)
{
    return map->table && key ? htab_find(map->table, &(struct entry){.key = key}) : NULL;
}

void *map_get(const struct map *map, const char *key)
{
    const struct entry *entry = find_entry(map, key);
    return entry ? (void *)entry->value : NULL;
}

bool map_has(const struct map *map, const char *key)
{
    return find_entry(map, key) != NULL;
}

void map_put(struct map *map, const char *key, const void *value)
{
    if (!map->table)
        map->table = htab_create_alloc(16, hash_entry, entries_equal, NULL, pool_alloc_array, NULL);
    void **slot = htab_find_slot(map->table, &(struct entry){.key = key}, INSERT);
    if (!*slot)
        *slot = NEW(struct entry);
    *(struct entry *)*slot = (struct entry){key, value};
}

bool map_add(struct map *map, const char *key)
{
    if (map_has(map, key))
        return false;
    map_put(map, key, key);
    return true;
}
