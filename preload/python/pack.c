#include "preload/python/pack.h"

struct string_pack *pack_start(void)
{
    static struct string_pack pack;

    pack.count = pack.size = 0;
    return &pack;
}

bool pack_has_room(const struct string_pack *pack, size_t size)
{
    return pack->size + size < sizeof pack->text;
}

static struct string_builder pack_open(struct string_pack *pack)
{
    return string_builder_over(pack->text + pack->size, sizeof pack->text - pack->size);
}

static void pack_close(struct string_pack *pack, const struct string_builder *builder)
{
    if (pack->count == PACK_STRINGS_MAX || builder->length + 1 == builder->capacity)
        return;
    pack->strings[pack->count++] = builder->text;
    pack->size += builder->length + 1;
}

void pack_add(struct string_pack *pack, const char *text)
{
    struct string_builder builder = pack_open(pack);
    string_append(&builder, text);
    pack_close(pack, &builder);
}

void pack_add_object(struct string_pack *pack, PyObject *text)
{
    struct string_builder builder = pack_open(pack);
    python_append(&builder, text);
    pack_close(pack, &builder);
}
