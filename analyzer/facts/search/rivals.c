#include "facts/search/rivals.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/describe.h"
#include "facts/search/needs.h"
#include "facts/search/remedies.h"
#include "knowledge/components.h"

/* A library that loaded, and what the searches for it would have found. */
struct contest {
    struct image *image;
    const struct object *winner;
    struct file *file;
    const char *name;
    candidate_list searched; /* by its requester, after or in place of it */
    candidate_list wanted;   /* by the objects that needed it once it was loaded */
};

static bool was_searched_for(const struct object *object)
{
    return object->requester && object->kind != LOAD_PRELOADED && !strchr(object->name, '/');
}

static struct contest contest_of(struct image *image, const struct object *winner,
                                 struct file *file)
{
    struct contest contest = {image, winner, file, needs_name_of(winner), {0}, {0}};
    if (was_searched_for(winner))
        contest.searched = search_every_copy(image, winner->requester, contest.name);
    list_each (object, &image->objects) {
        if ((object == winner->requester && winner->kind == LOAD_NEEDED) ||
            !strings_contain(&object->binary->elf->needed, contest.name))
            continue;
        struct candidate *found = search_library(image, object, contest.name).found;
        if (found)
            list_push(&contest.wanted, found);
    }
    return contest;
}

static const struct candidate *find_copy(const candidate_list *candidates, const char *path)
{
    list_each (candidate, candidates)
        if (text_equal(candidate->binary->path, path))
            return candidate;
    return NULL;
}

/* A search can reach a copy in a place where nothing else would look for one. */
static void add_rivals(const struct contest *contest, const candidate_list *candidates)
{
    list_each (candidate, candidates) {
        bool is_known = candidate->binary->is_directory ||
                        text_equal(candidate->binary->inode, contest->winner->binary->inode);
        list_each (rival, &contest->file->rivals)
            is_known = is_known || text_equal(rival->path, candidate->binary->path);
        if (is_known)
            continue;
        struct rival *rival = NEW(struct rival);
        rival->path = describe_file(contest->image->model->trace, candidate->path)->path;
        rival->found_as = candidate->path;
        list_push(&contest->file->rivals, rival);
    }
}

static enum rival_loss loss_of(const struct contest *contest, const struct rival *rival)
{
    const struct object *winner = contest->winner;
    const struct binary *binary = image_binary(contest->image, rival->path);
    if (map_has(&contest->image->model->loaded, rival->path))
        return LOST_ALSO_LOADED;
    if (search_passes_over(contest->image, binary))
        return LOST_OTHER_MACHINE;
    if (winner->found_by != FOUND_BY_UNKNOWN && find_copy(&contest->searched, rival->path))
        return LOST_SEARCHED_LATER;
    if (!text_equal(binary->elf->soname, winner->binary->elf->soname) &&
        !text_equal(path_name(rival->found_as), contest->name))
        return LOST_OTHER_SONAME;
    if (winner->found_by == FOUND_BY_LD_PRELOAD)
        return LOST_TO_PRELOAD;
    if (winner->found_by == FOUND_BY_PATH)
        return LOST_TO_PATH;
    if (find_copy(&contest->wanted, rival->path))
        return LOST_TO_EARLIER;
    return winner->found_by == FOUND_BY_UNKNOWN ? LOST_UNKNOWN : LOST_NOT_SEARCHED;
}

static void judge_rivals(const struct contest *contest)
{
    add_rivals(contest, &contest->searched);
    add_rivals(contest, &contest->wanted);
    list_each (rival, &contest->file->rivals) {
        const struct candidate *copy = find_copy(&contest->searched, rival->path);
        copy = copy ? copy : find_copy(&contest->wanted, rival->path);
        rival->loss = loss_of(contest, rival);
        rival->rule = copy ? copy->place->rule : FOUND_BY_UNKNOWN;
        rival->tag_owner = copy ? copy->place->tag_owner : NULL;
    }
}

static bool is_at_home(const struct contest *contest)
{
    const struct file *file = contest->file;
    const struct environment *home =
        trace_environment(contest->image->model->trace, file->environment);
    return home && home->used && !library_is_other_major(contest->name, file->soname);
}

/* The copy that an RPATH or RUNPATH names, or else the one in the interpreter's environment. A
 * winner that was itself singled out, by a tag or by its path, is a stranger only to others. */
static const struct rival *own_rival(const struct contest *contest)
{
    bool was_chosen = contest->winner->tag_owner || contest->winner->found_by == FOUND_BY_PATH;
    if (was_chosen && is_at_home(contest))
        return NULL;
    list_each (rival, &contest->file->rivals)
        if (rival->tag_owner && rival->loss != LOST_ALSO_LOADED &&
            (!was_chosen || find_copy(&contest->wanted, rival->path)))
            return rival;
    if (was_chosen || is_at_home(contest))
        return NULL;
    list_each (rival, &contest->file->rivals)
        if (rival->place == PLACE_ENVIRONMENT && rival->loss != LOST_ALSO_LOADED &&
            text_equal(path_name(rival->found_as), contest->name))
            return rival;
    return NULL;
}

/* cuBLASLt 11 asks for plain libnvrtc.so, and takes whichever major answers. */
static const struct rival *rival_of_right_major(const struct contest *contest)
{
    const struct object *requester = contest->winner->requester;
    int major = requester ? library_cuda_major(requester->binary->elf->soname) : 0;
    if (!major || library_name_version(contest->name) ||
        library_suits_cuda(contest->file->soname, major))
        return NULL;
    list_each (rival, &contest->file->rivals)
        if (rival->place == PLACE_ENVIRONMENT &&
            library_cuda_major(image_binary(contest->image, rival->path)->elf->soname) == major)
            return rival;
    return NULL;
}

/* A driver has no home: the one to prefer is the one that suits the machine. */
static const struct rival *better_driver(const struct contest *contest)
{
    const struct driver *driver = trace_driver(contest->image->model->trace, contest->file->path);
    list_each (rival, &contest->file->rivals)
        if (driver && text_equal(rival->path, driver->better_copy))
            return rival;
    return NULL;
}

static void find_own_copy(const struct history *history, const struct contest *contest)
{
    bool is_of_driver = component_kind(contest->file->component) == COMPONENT_DRIVER;
    const struct rival *own = is_of_driver ? better_driver(contest) : own_rival(contest);
    own = own ? own : rival_of_right_major(contest);
    if (!own)
        return;
    struct map *conclusions = &history->model->conclusions;
    const char *key = text_format("%s %s", history->key, contest->file->path);
    if (!map_has(conclusions, key)) {
        const char *wanted = path_normalize(own->found_as);
        struct replay *replay = remedies_prefer(history, contest->winner, wanted);
        replay = replay ? replay : NEW(struct replay);
        replay->name = contest->name;
        replay->before = contest->file->path;
        replay->path = own->path;
        map_put(conclusions, key, replay);
    }
    contest->winner->load->own_copy = map_get(conclusions, key);
}

void rivals_explain(const struct history *history, struct image *image)
{
    struct search_model *model = history->model;
    list_each (object, &image->objects) {
        struct file *file = object->load ? trace_file(model->trace, object->load->path) : NULL;
        if (!file || object->load->process != history->process->id)
            continue;
        bool is_watched = file->component || library_framework(file->path);
        if (!is_watched && !file->rivals.count)
            continue;
        struct contest contest = contest_of(image, object, file);
        if (map_add(&model->rivals_judged, file->path))
            judge_rivals(&contest);
        if (file->component)
            find_own_copy(history, &contest);
    }
}
