/* Buffers that end at an unmapped page, so that reading one byte too far is a crash. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The copy is read-only, and lasts until the next call. */
static inline const unsigned char *guarded_copy(const void *data, size_t size)
{
    static unsigned char *area;
    static size_t area_size;
    if (area)
        munmap(area, area_size);
    size_t page = (size_t)getpagesize(), readable = (size / page + 1) * page;
    area_size = readable + page;
    area = mmap(NULL, area_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        abort();
    memcpy(area + readable - size, data, size);
    if (mprotect(area, readable, PROT_READ) != 0 || mprotect(area + readable, page, PROT_NONE) != 0)
        abort();
    return area + readable - size;
}
