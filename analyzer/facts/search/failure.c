#include "facts/search/failure.h"

#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/copies.h"
#include "facts/describe.h"
#include "facts/search/needs.h"
#include "facts/search/reach.h"
#include "facts/search/remedies.h"

struct inquiry {
    struct trial_subject subject;
    struct image *image;
    struct linking linking;
    size_t first_new;
    const char *error;                  /* the loader's own words, where they are known */
    bool is_brief;                      /* the program got over it, so nobody needs a remedy */
    const unmet_need_list *known_needs; /* NULL when they are still to be looked for */
    struct load_diagnosis *diagnosis;
};

/* As glibc's elf/dl-load.c words them. A truncated file gives no message, only SIGBUS. */
static const char *const damage_messages[] = {
    [DAMAGE_OTHER] = "invalid ELF header",
    [DAMAGE_EMPTY] = "file too short",
    [DAMAGE_TRUNCATED] = "file is truncated",
    [DAMAGE_NOT_ELF] = "invalid ELF header",
    [DAMAGE_OTHER_MACHINE] = "built for another architecture",
    [DAMAGE_NOT_A_LIBRARY] = "not a shared library",
};

static struct damaged_file *describe_damage(const struct inquiry *inquiry,
                                            const struct link_fault *fault,
                                            const struct binary *binary)
{
    struct damaged_file *damaged = NEW(struct damaged_file);
    damaged->path = describe_file(inquiry->image->model->trace, binary->path)->path;
    damaged->needed_by = fault->requester->binary->path;
    damaged->size = (int64_t)binary->elf->size;
    damaged->expected_size = (int64_t)binary->elf->expected_size;
    link_finds_damage(inquiry->image, binary, &damaged->damage);
    if (binary->elf->machine != inquiry->image->program->binary->elf->machine)
        damaged->machine = elf_machine_name(binary->elf);
    return damaged;
}

/* The user chose it, where the machine merely has the others. */
static bool is_near(const struct image *image, const struct rival *copy)
{
    list_each (place, &image->library_path)
        if (text_equal(place->normalized, path_parent(copy->found_as)))
            return true;
    return copy->place == PLACE_ENVIRONMENT;
}

static void add_copies(struct inquiry *inquiry, const struct link_fault *fault,
                       struct missing_library *missing)
{
    const struct history *history = inquiry->subject.history;
    struct trace *trace = history->model->trace;
    string_list copies = reach_copies(history, inquiry->image, fault->requester, fault->name);
    list_each (copy, &copies)
        list_push(&missing->copies, describe_file(trace, copy)->path);
    rival_list relatives = copies_of_library(trace, history->process->id, path_name(fault->name));
    string_list distant = {0};
    list_each (relative, &relatives)
        if (!strings_contain(&missing->copies, relative->path) &&
            !search_passes_over(inquiry->image, image_binary(inquiry->image, relative->path)))
            strings_push_unique(is_near(inquiry->image, relative) ? &missing->other_versions
                                                                  : &distant,
                                relative->path);
    list_each (path, &distant)
        list_push(&missing->other_versions, path);
}

static void add_missing_library(struct inquiry *inquiry, const struct link_fault *fault)
{
    struct missing_library *missing = NEW(struct missing_library);
    missing->name = fault->name;
    missing->needed_by = fault->requester->binary->path;
    if (fault->search.skipped)
        missing->skipped = describe_damage(inquiry, fault, fault->search.skipped->binary);
    list_each (candidate, &fault->search.tried)
        if (!missing->blocked && search_is_blocked(inquiry->image, candidate))
            missing->blocked = candidate->path;
    if (!inquiry->is_brief)
        add_copies(inquiry, fault, missing);
    list_push(&inquiry->diagnosis->missing_libraries, missing);
}

/* A search passes over a file for another architecture, but a path leaves no choice. */
static const struct candidate *refused_file(const struct link_fault *fault)
{
    const struct search *search = &fault->search;
    return !search->found && strchr(fault->name, '/') ? search->skipped : search->found;
}

static void add_faults(struct inquiry *inquiry)
{
    list_each (fault, &inquiry->linking.faults) {
        const struct candidate *file = refused_file(fault);
        describe_file(inquiry->image->model->trace, fault->requester->binary->path);
        if (file)
            list_push(&inquiry->diagnosis->damaged_files,
                      describe_damage(inquiry, fault, file->binary));
        else
            add_missing_library(inquiry, fault);
    }
}

static const char *symbol_named_in(const char *error)
{
    const char *name =
        text_or(text_after(error, "undefined symbol: "), text_after(error, ": symbol "));
    return name ? text_slice(name, strcspn(name, ", ")) : NULL;
}

/* A lazy request loads with symbols missing, so they count only when nothing else is to blame. */
static void add_missing_symbols(const struct inquiry *inquiry, unmet_need_list *needs)
{
    const char *named = symbol_named_in(inquiry->error);
    if (inquiry->linking.faults.count || (inquiry->error && !named && !needs->count))
        return;
    const object_list *objects = &inquiry->linking.added;
    unmet_need_list missing = symbols_find_missing(inquiry->image, objects);
    struct unmet_need *first = named ? symbols_find_need(inquiry->image, objects, named) : NULL;
    if (first)
        list_push(needs, first);
    list_each (need, &missing)
        if (!first || need->needer != first->needer || !text_equal(need->symbol, named))
            list_push(needs, need);
}

static unmet_need_list find_needs(const struct inquiry *inquiry)
{
    unmet_need_list needs = symbols_find_missing_versions(inquiry->image, &inquiry->linking.added);
    add_missing_symbols(inquiry, &needs);
    return needs;
}

static const char *fault_message(const struct inquiry *inquiry, const struct link_fault *fault)
{
    const struct candidate *file = refused_file(fault);
    enum damage damage;
    if (file && link_finds_damage(inquiry->image, file->binary, &damage))
        return text_format("%s: %s", file->path, damage_messages[damage]);
    return text_format("%s: cannot open shared object file", fault->name);
}

static const char *need_message(const struct unmet_need *need)
{
    const char *needer = need->needer->binary->path;
    if (!need->symbol)
        return text_format("%s: version `%s' not found (required by %s)",
                           need->provider->binary->path, need->version, needer);
    return text_format("%s: undefined symbol: %s%s%s", needer, need->symbol,
                       need->version ? ", version " : "", text_or(need->version, ""));
}

static struct load_diagnosis *conclude(struct inquiry *inquiry)
{
    struct load_diagnosis *diagnosis = inquiry->diagnosis = NEW(struct load_diagnosis);
    const link_fault_list *faults = &inquiry->linking.faults;
    diagnosis->stage = inquiry->subject.stage;
    add_faults(inquiry);
    if (faults->count)
        diagnosis->message = fault_message(inquiry, list_first(faults));
    if (inquiry->is_brief)
        return diagnosis;

    unmet_need_list needs = inquiry->known_needs ? *inquiry->known_needs : find_needs(inquiry);
    needs_describe(inquiry->subject.history, inquiry->image, inquiry->first_new, &needs, diagnosis);
    if (needs.count && !faults->count)
        diagnosis->message = need_message(list_first(&needs));
    if (diagnosis->message)
        diagnosis->replays = remedies_for(&inquiry->subject, inquiry->image, faults, &needs);
    return diagnosis;
}

/* The model sees the disk as it is now, and the directory that the process started in. */
static bool contradicts_the_run(const struct image *image, const struct linking *linking,
                                const struct load *load)
{
    const struct link_fault *first = list_first(&linking->faults);
    if (first && load->identity.inode && load->path && !image_binary(image, load->path)->inode)
        return true;
    if (!first || !load->error)
        return false;
    bool says_absent = text_matches_any(load->error, "*cannot?open?shared* *wrong?ELF?class*");
    list_each (fault, &linking->faults)
        if (text_contains(load->error, path_name(fault->name)) &&
            (fault->search.found || says_absent))
            return false;
    return true;
}

struct load_diagnosis *failure_of_dlopen(const struct history *history, struct image *image,
                                         const struct load *load)
{
    struct object *requester = history_requester(image, load);
    struct inquiry inquiry = {
        .subject = {.history = history, .failed = load, .stage = STAGE_DLOPEN},
        .image = image,
        .first_new = image->objects.count,
        .error = load->error,
        .is_brief = load->recovered,
    };
    const char *name = load->opened && strchr(load->name, '/') ? load->opened : load->name;
    if (image->loader->is_glibc)
        inquiry.linking = link_dlopen(image, requester ? requester : image->program, name);
    if (contradicts_the_run(image, &inquiry.linking, load))
        inquiry.linking = (struct linking){0};
    struct load_diagnosis *diagnosis = conclude(&inquiry);
    image_remove_from(image, inquiry.first_new);
    return diagnosis;
}

struct load_diagnosis *failure_of_linking(const struct history *history, struct image *image,
                                          const struct load *load, struct linking linking,
                                          const unmet_need_list *needs)
{
    return conclude(&(struct inquiry){
        .subject = {.history = history, .failed = load, .stage = STAGE_DLOPEN},
        .image = image,
        .linking = linking,
        .first_new = linking.added.count ? linking.added.items[0]->index : image->objects.count,
        .known_needs = needs,
    });
}

struct load_diagnosis *failure_of_startup(const struct history *history)
{
    struct inquiry inquiry = {.subject = {.history = history, .stage = STAGE_STARTUP},
                              .image = image_create(history->model, history->settings)};
    if (!inquiry.image->loader->is_glibc)
        return NULL;
    inquiry.linking = link_program(inquiry.image);
    return conclude(&inquiry)->message ? inquiry.diagnosis : NULL;
}

struct load_diagnosis *failure_of_call(const struct history *history, struct image *image)
{
    struct inquiry inquiry = {.subject = {.history = history, .stage = STAGE_CALL}, .image = image};
    list_each (object, &image->objects)
        if (!object->removed && !object->binary->elf->binds_now)
            list_push(&inquiry.linking.added, object);
    /* With a library gone from the disk, its symbols would all seem to have been missing. */
    list_each (object, &image->objects)
        if (!object->removed && object->binary->elf->state != ELF_INTACT)
            return NULL;
    return conclude(&inquiry)->message ? inquiry.diagnosis : NULL;
}
