/* A hash table from strings to pointers. A zeroed map is empty. Keys are not copied. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct map {
    struct htab *table;
};

/* NULL when the key is absent or NULL. */
void *map_get(const struct map *map, const char *key);
bool map_has(const struct map *map, const char *key);
void map_put(struct map *map, const char *key, const void *value);
/* Uses the map as a set: true when the key is new. */
bool map_add(struct map *map, const char *key);
