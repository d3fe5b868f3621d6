#include "base/pool.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"

/* Small objects share a block, or a long merge would scatter the heap. The fuzzers set this to 0,
 * so that the sanitizers see every overrun. */
#ifndef POOL_LARGEST_SHARED
#define POOL_LARGEST_SHARED 1024
#endif

enum {
    SHARED_BLOCK_SIZE = 32 << 10,
    ALIGNMENT = _Alignof(max_align_t),
};

struct block {
    struct block *next;
    max_align_t object[];
};

struct pool {
    struct block *blocks;
    char *spare; /* the newest shared block, which is used from its end */
    size_t spare_size;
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

static void *add_block(size_t count, size_t size)
{
    struct block *block = allocate_or_die(sizeof *block, count, size);
    block->next = current->blocks;
    current->blocks = block;
    return block->object;
}

void *pool_alloc_array(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || !total || total > POOL_LARGEST_SHARED)
        return add_block(count, size);
    total = (total + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (total > current->spare_size) {
        current->spare = add_block(1, SHARED_BLOCK_SIZE);
        current->spare_size = SHARED_BLOCK_SIZE;
    }
    current->spare_size -= total;
    return current->spare + current->spare_size;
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
