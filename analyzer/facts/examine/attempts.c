#include "facts/examine/attempts.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "knowledge/providers.h"
#include "trace/torch.h"

/* A login node has no driver, and this machine's system says nothing of an image's. */
static bool fault_counts(const struct stage *stage, const struct link_fault *fault)
{
    if (library_is_of_driver(fault->name))
        return false;
    return stage->knows_system || fault->search.found || library_framework(fault->name);
}

static bool lacks_a_library(struct stage *stage, const struct object *object)
{
    object_list closure = link_closure(stage->image, object);
    list_push(&closure, (struct object *)object);
    list_each (member, &closure)
        list_each (name, &member->binary->elf->needed)
            if (!link_dependency(stage->image, member, name))
                return true;
    return !stage->knows_system;
}

/* Its package may open that binary as global first, as onnxruntime does for its providers. */
static bool package_defines(const struct stage *stage, const struct unmet_need *need)
{
    list_each (path, &stage->holding->binaries)
        if (!need->version && symbols_meet_need(image_binary(stage->image, path), need))
            return true;
    return false;
}

/* Beside an absent library, a symbol proves something only where its home is known to be there. */
static void add_missing_symbols(struct stage *stage, struct object *object, unmet_need_list *needs)
{
    object_list alone = {0};
    list_push(&alone, object);
    unmet_need_list missing = symbols_find_missing(stage->image, &alone);
    if (!missing.count)
        map_add(&stage->sound, object->binary->path);
    bool is_partial = missing.count && lacks_a_library(stage, object);
    list_each (need, &missing)
        if ((!is_partial || need->provider ||
             (stage->has_torch && symbol_is_torchs(need->symbol))) &&
            !package_defines(stage, need))
            list_push(needs, need);
}

static bool lacks_torch_symbol(const struct attempt *attempt)
{
    list_each (need, &attempt->needs)
        if (need->symbol && symbol_is_torchs(need->symbol))
            return true;
    return false;
}

static bool is_gpu_stack(const char *name)
{
    return library_component(name) || library_framework(name);
}

struct attempt *attempt_load(struct stage *stage, const char *path)
{
    struct image *image = stage->image;
    struct attempt *attempt = NEW(struct attempt);
    struct linking linking = link_dlopen(image, image->program, path);
    *attempt = (struct attempt){path, .linking.added = linking.added,
                                .needs = symbols_find_missing_versions(image, &linking.added)};
    list_each (object, &linking.added) {
        if (object->found_by == FOUND_BY_LD_SO_CACHE && map_has(&stage->lent, object->opened))
            object->found_by = FOUND_BY_PATH;
        if (!map_has(&stage->sound, object->binary->path))
            add_missing_symbols(stage, object, &attempt->needs);
    }
    /* One that was built for another torch stays broken, whatever else is installed for it. */
    bool is_for_other_torch = lacks_torch_symbol(attempt);
    list_each (fault, &linking.faults)
        if (fault_counts(stage, fault) && (!is_for_other_torch || is_gpu_stack(fault->name)))
            list_push(&attempt->linking.faults, fault);
    if (attempt->linking.faults.count)
        attempt->needs.count = 0;
    return attempt;
}

bool attempt_failed(const struct attempt *attempt)
{
    return attempt->linking.faults.count || attempt->needs.count;
}

const char *attempt_lack(const struct attempt *attempt)
{
    const struct unmet_need *need = list_first(&attempt->needs);
    return need ? text_or(need->symbol, need->version) : attempt->linking.faults.items[0]->name;
}

/* Packages bundle NVIDIA's libraries, and helpers for other CPUs, that nothing opens by itself. */
static bool is_opened_by_python(const struct image *image, const char *path,
                                const struct map *needed)
{
    const struct binary *binary = image_binary(image, path);
    return !map_has(needed, path_name(path)) && !map_has(needed, binary->elf->soname) &&
           !library_component(path) && !text_ends_with(path_parent(path), ".libs") &&
           !search_passes_over(image, binary) && binary->elf->type != ET_EXEC;
}

attempt_list attempts_for(struct stage *stage, const struct holding *holding)
{
    struct image *image = stage->image;
    stage->holding = holding;
    struct map needed = {0};
    list_each (path, &holding->binaries)
        if (!library_component(path))
            list_each (name, &image_binary(image, path)->elf->needed)
                map_add(&needed, name);
    attempt_list attempts = {0};
    list_each (path, &holding->binaries) {
        if (library_component(path) || !is_opened_by_python(image, path, &needed))
            continue;
        size_t before = image->objects.count;
        struct attempt *attempt = attempt_load(stage, path);
        if (attempt_failed(attempt))
            image_remove_from(image, before);
        list_push(&attempts, attempt);
    }
    return attempts;
}

static const char *name_without_numbers(const char *path)
{
    struct buffer name = {0};
    for (const char *at = path_name(path); *at; at++)
        if (!isdigit((unsigned char)*at) && *at != '.')
            buffer_add_char(&name, *at);
    return buffer_text(&name);
}

/* The others whose names differ from its own in their numbers alone. */
static attempt_list other_builds(const struct attempt *attempt, const attempt_list *all)
{
    attempt_list others = {0};
    const char *name = name_without_numbers(attempt->path);
    list_each (other, all)
        if (!text_equal(path_name(other->path), path_name(attempt->path)) &&
            text_equal(name_without_numbers(other->path), name))
            list_push(&others, other);
    return others;
}

bool attempt_is_unanswered(const struct attempt *attempt, const attempt_list *all)
{
    if (!attempt_failed(attempt))
        return false;
    attempt_list others = other_builds(attempt, all);
    list_each (other, &others)
        if (!attempt_failed(other))
            return false;
    return true;
}

static bool is_python_module(const struct attempt *attempt)
{
    const struct object *root = list_first(&attempt->linking.added);
    const char *start = text_format("PyInit_%s", text_before(path_name(attempt->path), "."));
    return root && elf_find_symbol(root->binary->elf, start, NULL, NULL);
}

static bool links_torch(const struct attempt *attempt)
{
    list_each (object, &attempt->linking.added)
        list_each (name, &object->binary->elf->needed)
            if (library_is_torchs(name))
                return true;
    return false;
}

/* Packages are full of plugins for what may not be installed: MPI, TBB, SoX, TensorRT. */
static bool lack_is_fatal(const struct stage *stage, const struct attempt *attempt,
                          const struct link_fault *fault, bool has_other_builds)
{
    const struct candidate *found = fault->search.found;
    if (found)
        return attempt->linking.added.count || found->binary->elf->state != ELF_NOT_ELF;
    if (library_is_torchs(fault->name))
        return stage->has_torch;
    const char *component = library_component(fault->name);
    return component && !has_other_builds &&
           (text_equal(component, "cudart") || links_torch(attempt));
}

static bool is_fatal(const struct stage *stage, const struct attempt *attempt,
                     const attempt_list *all)
{
    if (!attempt_is_unanswered(attempt, all) || library_is_tried_only(attempt->path))
        return false;
    if (library_decides_gpu_support(attempt->path))
        return true;
    bool has_other_builds = other_builds(attempt, all).count > 0;
    list_each (fault, &attempt->linking.faults)
        if (lack_is_fatal(stage, attempt, fault, has_other_builds))
            return true;
    const struct unmet_need *need = list_first(&attempt->needs);
    return need && (need->provider || is_python_module(attempt) ||
                    (stage->has_torch && lacks_torch_symbol(attempt)));
}

const struct attempt *attempts_fatal(const struct stage *stage, const attempt_list *all)
{
    const struct attempt *module = NULL, *in_want = NULL; /* of FFmpeg, MPI or the like */
    bool any_loads = false;
    list_each (attempt, all) {
        if (is_fatal(stage, attempt, all))
            return attempt;
        any_loads |= !attempt_failed(attempt);
        if (!module && is_python_module(attempt) && !other_builds(attempt, all).count)
            module = attempt;
        if (attempt_failed(attempt) && library_provider_of(attempt_lack(attempt)))
            in_want = attempt;
    }
    return any_loads ? NULL : module ? module : in_want;
}
