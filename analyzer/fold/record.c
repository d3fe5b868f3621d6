#include "fold/record.h"

#include <string.h>

#include "base/text.h"

/* A torn record costs one vain checksum. Data that costs more than this for each of its bytes is
 * not records, and reading on would take quadratic time. */
enum {
    WASTE_PER_BYTE = 8
};

static bool header_is_plausible(const struct record_header *header, size_t available)
{
    return header->magic == RECORD_MAGIC && header->size <= available &&
           header->size <= RECORD_SIZE_MAX && header->size >= sizeof *header + header->body_size;
}

static bool record_is_sound(struct record_reader *reader, const struct record_header *header)
{
    const unsigned char *start = reader->data + reader->offset;
    if (!header_is_plausible(header, reader->size - reader->offset) ||
        reader->wasted_bytes / WASTE_PER_BYTE > reader->size + RECORD_SIZE_MAX)
        return false;
    bool has_strings = header->size > sizeof *header + header->body_size;
    if ((!has_strings || start[header->size - 1] == '\0') &&
        header->checksum == record_checksum(start, header->size))
        return true;
    reader->wasted_bytes += header->size;
    return false;
}

static const char *keep_string(struct record_reader *reader, const char *text)
{
    const char *kept = map_get(&reader->strings, text);
    if (!kept) {
        kept = text_copy(text);
        map_put(&reader->strings, kept, kept);
    }
    return kept;
}

static struct record record_take(struct record_reader *reader, const struct record_header *header)
{
    const char *start = (const char *)reader->data + reader->offset;
    const char *body = start + sizeof *header;
    reader->list.count = 0;
    for (const char *text = body + header->body_size; text < start + header->size;
         text += strlen(text) + 1)
        list_push(&reader->list, keep_string(reader, text));
    reader->offset += header->size;
    return (struct record){
        .type = header->type,
        .pid = header->pid,
        .thread = header->thread,
        .image = header->image,
        .time_ns = (int64_t)(header->time_ns - (uint64_t)reader->started_clock_ns),
        .body = body,
        .body_size = header->body_size,
        .strings = reader->list,
    };
}

bool record_next(struct record_reader *reader, struct record *record)
{
    struct record_header header;
    for (; reader->offset < reader->size; reader->offset++, reader->skipped_bytes++) {
        if (reader->size - reader->offset < sizeof header)
            continue;
        memcpy(&header, reader->data + reader->offset, sizeof header);
        if (record_is_sound(reader, &header)) {
            *record = record_take(reader, &header);
            return true;
        }
    }
    return false;
}

void record_body(const struct record *record, void *body, size_t size)
{
    memset(body, 0, size);
    memcpy(body, record->body, size < record->body_size ? size : record->body_size);
}

const char *record_string(const struct record *record, size_t index)
{
    const char *text = index < record->strings.count ? record->strings.items[index] : NULL;
    return text_is_empty(text) ? NULL : text;
}

string_list record_strings_from(const struct record *record, size_t first)
{
    string_list strings = {0};
    for (size_t index = first; index < record->strings.count; index++)
        list_push(&strings, record->strings.items[index]);
    return strings;
}
