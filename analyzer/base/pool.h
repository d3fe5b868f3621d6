/* Memory is taken from the current pool and given back a pool at a time. */
#pragma once

#include <stddef.h>
#include <string.h>

struct pool;

/* Zeroed, and never NULL: running out of memory ends the analyzer. */
__attribute__((malloc, returns_nonnull)) void *pool_alloc(size_t size);
__attribute__((malloc, returns_nonnull)) void *pool_alloc_array(size_t count, size_t size);

#define NEW(type) ((type *)pool_alloc(sizeof(type)))
/* A new struct, from the parts of its initializer; and a copy of one. */
#define NEW_WITH(type, ...) NEW_COPY(type, (&(type){__VA_ARGS__}))
#define NEW_COPY(type, original) ((type *)memcpy(NEW(type), original, sizeof(type)))

struct pool *pool_create(void);
struct pool *pool_current(void);

/* Makes `pool` current, and returns the one that was. A cache in a static variable would outlive
 * such a pool, so keep caches in the object that they describe. */
struct pool *pool_use(struct pool *pool);

/* The pool must not be current. */
void pool_destroy(struct pool *pool);
