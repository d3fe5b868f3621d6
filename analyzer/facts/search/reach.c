#include "facts/search/reach.h"

#include <string.h>

#include "base/path.h"
#include "facts/copies.h"
#include "facts/search/link.h"

struct collection {
    const struct image *image;
    string_list paths;
    struct map seen;
};

static void collect(struct collection *collection, const char *path)
{
    const struct binary *binary = image_binary(collection->image, path);
    enum damage damage;
    if (binary->error || link_finds_damage(collection->image, binary, &damage) ||
        !map_add(&collection->seen, binary->inode))
        return;
    const char *plain = path_normalize(path);
    list_push(&collection->paths, image_binary(collection->image, plain) == binary ? plain : path);
}

string_list reach_copies(const struct history *history, const struct image *image,
                         const struct object *requester, const char *name)
{
    struct collection collection = {.image = image};
    if (strchr(name, '/'))
        return collection.paths;
    const char *beside_requester = path_join(path_parent(requester->opened), name);
    for (const struct object *object = requester; object; object = object->requester)
        list_each (place, &object->tag_places)
            collect(&collection, path_join(place->directory, name));
    collect(&collection, beside_requester);

    rival_list known = copies_named(history->model->trace, history->process->id, name);
    list_each (copy, &known)
        collect(&collection, copy->found_as);
    candidate_list searched = search_every_copy(image, requester, name);
    list_each (candidate, &searched)
        collect(&collection, candidate->path);
    return collection.paths;
}
