/* What the fuzz targets share. Each defines fuzz_input. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/pool.h"

static void fuzz_input(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool *outer = pool_use(pool_create());
    fuzz_input(data, size);
    pool_destroy(pool_use(outer));
    return 0;
}

static inline void require(bool condition)
{
    if (!condition)
        abort();
}

static inline FILE *discarding_stream(void)
{
    static FILE *stream;
    if (!stream)
        stream = fopen("/dev/null", "we");
    require(stream != NULL);
    return stream;
}
