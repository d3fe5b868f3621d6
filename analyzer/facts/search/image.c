#include "facts/search/image.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"

/* The length of NAME or {NAME} at the start of `text`, or 0. */
static size_t token_length(const char *text, const char *name)
{
    bool is_braced = *text == '{';
    if (!text_starts_with(text + is_braced, name))
        return 0;
    size_t length = is_braced + strlen(name);
    if (is_braced)
        return text[length] == '}' ? length + 1 : 0;
    return isalnum((unsigned char)text[length]) || text[length] == '_' ? 0 : length;
}

const char *image_expand(const struct image *image, const struct object *owner, const char *text)
{
    if (!strchr(text, '$'))
        return text;
    const struct variable tokens[] = {
        {"ORIGIN", path_parent(owner->opened)},
        {"LIB", image->loader->lib},
        {"PLATFORM", image->loader->platform},
    };
    struct buffer expanded = {0};
    while (*text) {
        const char *value = NULL;
        size_t length = 0;
        array_each (token, tokens)
            if (*text == '$' && !length && (length = token_length(text + 1, token->name)))
                value = token->value;
        buffer_add(&expanded, value ? value : text_slice(text, 1 + length));
        text += 1 + length;
    }
    return buffer_text(&expanded);
}

/* An empty entry is the working directory, but an empty list has no entries. */
static search_place_list split_places(const struct image *image, const struct object *owner,
                                      const char *text, enum found_by rule)
{
    bool is_tag = rule != FOUND_BY_LD_LIBRARY_PATH;
    string_list entries = text_split(text_is_empty(text) ? NULL : text, is_tag ? ":" : ":;");
    search_place_list places = {0};
    struct map seen = {0};
    list_each (entry, &entries) {
        const char *directory =
            path_join(image->settings.directory, *entry ? image_expand(image, owner, entry) : ".");
        struct search_place *place = NEW(struct search_place);
        *place = (struct search_place){directory, path_normalize(directory), rule,
                                       is_tag ? owner->binary->path : NULL, entry};
        if (map_add(&seen, is_tag ? directory : entry))
            list_push(&places, place);
    }
    return places;
}

struct binary *image_binary(const struct image *image, const char *path)
{
    return binaries_get(&image->model->binaries, path_join(image->settings.directory, path));
}

static struct object *unless_removed(struct object *object)
{
    return object && !object->removed ? object : NULL;
}

struct object *image_find(const struct image *image, const char *name)
{
    return unless_removed(map_get(&image->by_name, name));
}

struct object *image_find_file(const struct image *image, const struct binary *binary)
{
    return unless_removed(map_get(&image->by_inode, binary->inode));
}

struct object *image_first_needer(const struct image *image, const char *name)
{
    return unless_removed(map_get(&image->first_needers, name));
}

void image_add_name(struct image *image, struct object *object, const char *name)
{
    if (name && !image_find(image, name))
        map_put(&image->by_name, name, object);
}

struct object *image_add(struct image *image, struct object object)
{
    struct object *added = NEW(struct object);
    *added = object;
    added->index = image->objects.count;
    list_push(&image->objects, added);

    const struct elf_file *elf = added->binary->elf;
    added->tag_places = elf->runpath ? split_places(image, added, elf->runpath, FOUND_BY_RUNPATH)
                                     : split_places(image, added, elf->rpath, FOUND_BY_RPATH);
    image_add_name(image, added, added->name);
    image_add_name(image, added, added->opened);
    image_add_name(image, added, elf->soname);
    if (added->binary->inode && !image_find_file(image, added->binary))
        map_put(&image->by_inode, added->binary->inode, added);
    list_each (written, &elf->needed) {
        const char *name = image_expand(image, added, written);
        if (!image_first_needer(image, name))
            map_put(&image->first_needers, name, added);
    }
    return added;
}

void image_remove_from(struct image *image, size_t index)
{
    while (image->objects.count > index)
        image->objects.items[--image->objects.count]->removed = true;
}

static struct loader *find_loader(struct search_model *model, const struct binary *interpreter)
{
    struct loader *loader = map_get(&model->loaders, interpreter->path);
    if (!loader) {
        loader = loader_read(interpreter);
        map_put(&model->loaders, interpreter->path, loader);
    }
    return loader;
}

struct image *image_create(struct search_model *model, struct image_settings settings)
{
    struct image *image = NEW(struct image);
    *image = (struct image){.model = model, .settings = settings};
    struct binary *program = image_binary(image, settings.executable);
    const char *interpreter_path = text_or(program->elf->interpreter, program->path);
    struct binary *interpreter = image_binary(image, interpreter_path);
    image->loader = find_loader(model, interpreter);

    image->program = image_add(image, (struct object){.binary = program, .opened = program->path});
    image->interpreter = image_add(image, (struct object){.binary = interpreter,
                                                          .kind = LOAD_INTERPRETER,
                                                          .name = interpreter_path,
                                                          .opened = interpreter_path,
                                                          .requester = image->program,
                                                          .found_by = FOUND_BY_PATH});
    image->library_path =
        split_places(image, image->program, settings.library_path, FOUND_BY_LD_LIBRARY_PATH);
    return image;
}
