#include <limits.h>
#include <string.h>
#include <zstd.h>

#include "base/pool.h"
#include "base/text.h"
#include "trace/format.h"
#include "trace/sharing.h"

#define NOT_A_TRACE "is not a cudatrace trace"

enum {
    LONGEST_FIRST_LINE = 4096,
    /* An empty object is two bytes of text, and hundreds of memory. */
    WEIGHT_OF_CONTAINER = 64,
    WEIGHT_OF_ITEM = 4,
};

static const char zstd_magic[] = {'\x28', '\xB5', '\x2F', '\xFD'};

struct decoder {
    struct trace *trace; /* NULL until the first line is accepted */
    struct buffer line;
    struct sharing sharing;
    size_t text_size;
    size_t weight;     /* the text's size, with more for what costs memory or time */
    size_t input_size; /* of the part of the file that gave this text */
    size_t damaged_lines;
    bool wants_only_run;
    bool ended;
    const char *problem; /* stops the reading */
};

static void take_first_line(struct decoder *decoder, const json_t *line)
{
    json_int_t format = json_integer_value(json_object_get(line, TRACE_FORMAT_KEY));
    if (format < 1)
        decoder->problem = NOT_A_TRACE;
    else if (format > TRACE_FORMAT)
        decoder->problem = text_format("is a trace of format %lld, and this cudatrace reads up to "
                                       "format %d: use a newer cudatrace",
                                       format, TRACE_FORMAT);
    else
        decoder->trace = NEW(struct trace);
}

static bool take_record(struct decoder *decoder, const struct field *section, const json_t *json)
{
    void *record = sharing_decode(&decoder->sharing, section->schema, json);
    if (!record)
        return false;
    void *member = (char *)decoder->trace + section->offset;
    if (section->kind == FIELD_LIST)
        list_push((any_list *)member, record);
    else if (section->kind == FIELD_POINTER)
        *(void **)member = record;
    else
        memcpy(member, record, section->schema->size);
    return true;
}

/* A kind of line from a later release is skipped. */
static bool take_later_line(struct decoder *decoder, const json_t *line)
{
    for (size_t index = 0; index < trace_schema.count; index++) {
        const struct field *section = &trace_schema.fields[index];
        const json_t *record = json_object_get(line, section->name);
        if (record)
            return !decoder->ended && take_record(decoder, section, record);
    }
    decoder->ended |= json_is_true(json_object_get(line, TRACE_END_KEY));
    return json_is_object(line);
}

static json_t *parse_line(struct decoder *decoder)
{
    const char *text = buffer_text(&decoder->line);
    decoder->line.size = 0;
    if (text_starts_with(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    bool is_blank = text[strspn(text, " \t\r")] == '\0';
    return is_blank ? json_null() : json_loads(text, 0, NULL);
}

static void take_line(struct decoder *decoder)
{
    json_t *line = parse_line(decoder);
    if (json_is_null(line))
        return;
    if (!decoder->trace)
        take_first_line(decoder, line);
    else if (!take_later_line(decoder, line))
        decoder->damaged_lines++;
    else if (decoder->wants_only_run)
        decoder->problem = "was read no further";
    json_decref(line);
}

static size_t weight_of(const char *text, size_t length)
{
    static const unsigned char weights[UCHAR_MAX + 1] = {
        ['{'] = WEIGHT_OF_CONTAINER, ['['] = WEIGHT_OF_CONTAINER, [','] = WEIGHT_OF_ITEM};
    size_t weight = length;
    for (size_t index = 0; index < length; index++)
        weight += weights[(unsigned char)text[index]];
    return weight;
}

static const char *limit_passed(const struct decoder *decoder, size_t addition)
{
    if (!decoder->trace && decoder->text_size + addition > LONGEST_FIRST_LINE)
        return NOT_A_TRACE;
    if (decoder->line.size + addition > TRACE_LONGEST_LINE)
        return text_format("has a line over the limit of %d MiB", TRACE_LONGEST_LINE >> 20);
    if (decoder->text_size + addition > TRACE_LARGEST_TEXT)
        return text_format("holds more than the limit of %d MiB of text", TRACE_LARGEST_TEXT >> 20);
    if (decoder->weight > TRACE_FREE_EXPANSION + TRACE_GREATEST_EXPANSION * decoder->input_size)
        return text_format("expands past the limit of %d times its size, which no run's trace does",
                           TRACE_GREATEST_EXPANSION);
    return NULL;
}

static void take_text(struct decoder *decoder, const char *text, size_t size)
{
    for (const char *end = text + size; text < end && !decoder->problem;) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((line_end ? line_end : end) - text);
        decoder->weight += weight_of(text, length) + (line_end ? WEIGHT_OF_CONTAINER : 0);
        decoder->problem = limit_passed(decoder, length);
        if (decoder->problem)
            return;
        buffer_add_bytes(&decoder->line, text, length);
        length += line_end != NULL;
        decoder->text_size += length;
        text += length;
        if (line_end)
            take_line(decoder);
    }
}

/* False when the compressed data is corrupt, rather than merely short. */
static bool take_compressed(struct decoder *decoder, const void *data, size_t size)
{
    ZSTD_DCtx *decompressor = ZSTD_createDCtx();
    if (!decompressor)
        die_out_of_memory();
    ZSTD_inBuffer input = {data, size, 0};
    size_t hint = 1;
    for (bool advanced = true; advanced && !ZSTD_isError(hint) && !decoder->problem;) {
        /* No further than the next block, or an error in it would discard the good ones too. */
        size_t start = input.pos, wanted = hint ? hint : 1;
        input.size = size - start < wanted ? size : start + wanted;
        char chunk[1 << 16];
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        hint = ZSTD_decompressStream(decompressor, &output, &input);
        decoder->input_size = input.pos;
        take_text(decoder, chunk, output.pos);
        advanced = output.pos || input.pos > start;
    }
    ZSTD_freeDCtx(decompressor);
    return !ZSTD_isError(hint);
}

static void note_gaps(const struct decoder *decoder, bool intact)
{
    struct trace *trace = decoder->trace;
    if (!intact)
        trace_add_gap(trace, GAP_TRACE_DAMAGED, "the trace file is damaged");
    else if (!decoder->ended)
        trace_add_gap(trace, GAP_TRACE_CUT, "the trace file is cut short");
    if (decoder->damaged_lines)
        trace_add_gap(trace, GAP_TRACE_DAMAGED, "%zu %s of the trace file could not be read",
                      decoder->damaged_lines, decoder->damaged_lines == 1 ? "line" : "lines");
}

static bool is_compressed(const void *data, size_t size)
{
    return size >= sizeof zstd_magic && memcmp(data, zstd_magic, sizeof zstd_magic) == 0;
}

bool trace_is_recognized(const void *data, size_t size)
{
    char start[64];
    ZSTD_outBuffer output = {start, sizeof start, 0};
    if (is_compressed(data, size)) {
        ZSTD_DCtx *decompressor = ZSTD_createDCtx();
        if (decompressor)
            ZSTD_decompressStream(decompressor, &output, &(ZSTD_inBuffer){data, size, 0});
        ZSTD_freeDCtx(decompressor);
        data = start;
        size = output.pos;
    }
    return memmem(data, size < sizeof start ? size : sizeof start, "\"" TRACE_FORMAT_KEY "\"",
                  strlen(TRACE_FORMAT_KEY) + 2) != NULL;
}

/* False when it is corrupt. */
static bool take_file(struct decoder *decoder, const void *data, size_t size)
{
    if (is_compressed(data, size))
        return take_compressed(decoder, data, size);
    decoder->input_size = size;
    take_text(decoder, data, size);
    return true;
}

const struct run *trace_decode_run(const void *data, size_t size)
{
    struct decoder decoder = {.wants_only_run = true};
    take_file(&decoder, data, size);
    return decoder.trace ? &decoder.trace->run : NULL;
}

struct trace *trace_decode(const void *data, size_t size, const char **problem)
{
    struct decoder decoder = {0};
    bool intact = take_file(&decoder, data, size), compressed = is_compressed(data, size);

    /* A last line with no line break is whole, or it is where the cut fell. */
    size_t damaged_before = decoder.damaged_lines;
    if (!decoder.problem)
        take_line(&decoder);
    decoder.damaged_lines = damaged_before;

    if (!decoder.problem && !decoder.trace)
        decoder.problem = !size        ? "is empty, so it " NOT_A_TRACE
                          : compressed ? NOT_A_TRACE ", or is cut before its first line"
                                       : NOT_A_TRACE;
    *problem = decoder.problem;
    if (decoder.problem)
        return NULL;
    trace_index(decoder.trace);
    note_gaps(&decoder, intact);
    return decoder.trace;
}
