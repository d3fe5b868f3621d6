#include "base/pool.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

/* One malloc for each object, so that the sanitizers see every overrun. */
struct block {
    struct block *next;
    max_align_t object[];
};

struct pool {
    struct block *blocks;
};

static struct pool lasting_pool;
static struct pool *current = &lasting_pool;

static void *allocate_or_die(size_t header, size_t count, size_t size)
{
    void *memory = NULL;
    if (size == 0 || count <= (PTRDIFF_MAX - header) / size)
        memory = calloc(1, header + count * size);
    if (!memory)
        die_out_of_memory();
    return memory;
}

void *pool_alloc_array(size_t count, size_t size)
{
    struct block *block = allocate_or_die(sizeof *block, count, size);
    block->next = current->blocks;
    current->blocks = block;
    return block->object;
}

void *pool_alloc(size_t size)
{
    return pool_alloc_array(1, size);
}

struct pool *pool_create(void)
{
    return allocate_or_die(sizeof(struct pool), 0, 0);
}

struct pool *pool_current(void)
{
    return current;
}

struct pool *pool_use(struct pool *pool)
{
    struct pool *previous = current;
    current = pool;
    return previous;
}

void pool_destroy(struct pool *pool)
{
    for (struct block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    free(pool);
}
