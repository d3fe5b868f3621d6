#include <zstd.h>

#include "trace/format.h"
#include "trace/sharing.h"

enum {
    COMPRESSION_LEVEL = 3,
    /* A cut file can be read up to its last whole block, so blocks are kept small. */
    TEXT_PER_BLOCK = 8 << 10,
};

struct encoder {
    ZSTD_CCtx *compressor;
    struct buffer text;
    struct buffer file;
    struct sharing sharing;
};

static void compress_text(struct encoder *encoder, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer input = {encoder->text.data, encoder->text.size, 0};
    size_t left;
    do {
        char chunk[1 << 14];
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        left = ZSTD_compressStream2(encoder->compressor, &output, &input, directive);
        if (ZSTD_isError(left))
            die("cannot compress the trace: %s", ZSTD_getErrorName(left));
        buffer_add_bytes(&encoder->file, chunk, output.pos);
    } while (left);
    encoder->text.size = 0;
}

static int add_text(const char *text, size_t size, void *buffer)
{
    buffer_add_bytes(buffer, text, size);
    return 0;
}

static void add_line(struct encoder *encoder, const char *key, json_t *value)
{
    json_t *line = json_pack("{so}", key, value);
    if (!line || json_dump_callback(line, add_text, &encoder->text, JSON_COMPACT) != 0)
        die_out_of_memory();
    json_decref(line);
    buffer_add_char(&encoder->text, '\n');
    if (encoder->text.size >= TEXT_PER_BLOCK)
        compress_text(encoder, ZSTD_e_flush);
}

static void add_section(struct encoder *encoder, const struct field *section, const void *member)
{
    if (section->kind == FIELD_LIST) {
        list_each (record, (const any_list *)member)
            add_line(encoder, section->name,
                     sharing_encode(&encoder->sharing, section->schema, record));
    } else {
        const void *record = section->kind == FIELD_POINTER ? *(void *const *)member : member;
        if (record)
            add_line(encoder, section->name, schema_encode(section->schema, record));
    }
    compress_text(encoder, ZSTD_e_flush);
}

struct buffer trace_encode(const struct trace *trace)
{
    struct encoder encoder = {.compressor = ZSTD_createCCtx()};
    if (!encoder.compressor)
        die_out_of_memory();
    ZSTD_CCtx_setParameter(encoder.compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(encoder.compressor, ZSTD_c_checksumFlag, 1);

    add_line(&encoder, TRACE_FORMAT_KEY, json_integer(TRACE_FORMAT));
    compress_text(&encoder, ZSTD_e_flush);
    for (size_t index = 0; index < trace_schema.count; index++) {
        const struct field *section = &trace_schema.fields[index];
        add_section(&encoder, section, (const char *)trace + section->offset);
    }
    add_line(&encoder, TRACE_END_KEY, json_true());
    compress_text(&encoder, ZSTD_e_end);
    ZSTD_freeCCtx(encoder.compressor);
    return encoder.file;
}
