/* The trace file: JSON Lines in a zstd frame. The first line is {"cudatrace_format": N}, the last
 * is {"end": true}, and each between holds one record under the name of its list. */
#pragma once

#include "base/buffer.h"
#include "trace/trace.h"

#define TRACE_FORMAT_KEY "cudatrace_format"
#define TRACE_END_KEY "end"

enum {
    TRACE_FORMAT = 1,
    TRACE_LONGEST_LINE = 64 << 20,
    TRACE_LARGEST_TEXT = 2000 << 20,
    /* The most repetitive traces that were measured unpack to 1,200 times their size. */
    TRACE_GREATEST_EXPANSION = 2000,
    TRACE_FREE_EXPANSION = 8 << 20,
};

/* The bytes of the trace's file. */
struct buffer trace_encode(const struct trace *trace);

/* Whether the first line is that of a trace, of any format. Reads no further. */
bool trace_is_recognized(const void *data, size_t size);

/* Reads no further than the run. NULL when it is no trace. */
const struct run *trace_decode_run(const void *data, size_t size);

/* Reads compressed or plain JSON Lines. A cut or damaged trace gives what it holds, with a gap.
 * For anything else the result is NULL, and `problem` is a clause that follows the file's name. */
struct trace *trace_decode(const void *data, size_t size, const char **problem);
