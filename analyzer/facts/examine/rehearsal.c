#include "facts/examine/rehearsal.h"

#include "base/path.h"
#include "base/pool.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/version.h"
#include "facts/examine/attempts.h"
#include "facts/examine/scenes.h"
#include "graph/needs.h"
#include "knowledge/components.h"
#include "trace/torch.h"

struct rehearsal {
    struct trace *trace;
    const struct environment *environment;
    const holding_list *holdings;
    struct stage stage;
    struct scene *base;  /* what is loaded before the next package */
    struct map imported; /* the records of the packages that doctor really loaded */
};

/* Python code opens libraries by their paths before it needs them, which no file shows. So the
 * loader's cache is made to know those of the packages that could be meant. Returns what it hid. */
static variable_list lend(struct stage *stage, const struct holding *lender)
{
    variable_list hidden = {0};
    struct map *cache = &stage->image->loader->cache;
    for (size_t index = 0; lender && index < lender->binaries.count; index++) {
        const char *path = lender->binaries.items[index], *name = path_name(path);
        if (!text_starts_with(name, "lib") ||
            (map_get(cache, name) && !library_component(name) && !library_framework(name)))
            continue;
        struct variable *entry = NEW(struct variable);
        *entry = (struct variable){name, map_get(cache, name)};
        list_push(&hidden, entry);
        map_put(cache, name, path);
        map_add(&stage->lent, path);
    }
    return hidden;
}

static void take_back(struct stage *stage, const variable_list *hidden)
{
    for (size_t index = hidden->count; index-- > 0;)
        map_put(&stage->image->loader->cache, hidden->items[index]->name,
                hidden->items[index]->value);
}

static variable_list lend_dependencies(struct rehearsal *rehearsal, const struct holding *holding)
{
    package_list lenders = {0};
    need_list lists[] = {needs_of(rehearsal->trace, holding->package),
                         needs_optional(rehearsal->trace, holding->package)};
    array_each (needs, lists)
        list_each (need, needs)
            list_push(&lenders, (struct package *)need->installed);
    variable_list hidden = lend(&rehearsal->stage, holding);
    list_each (lender, &lenders) {
        variable_list more = lend(&rehearsal->stage, holding_of(rehearsal->holdings, lender));
        list_each (entry, &more)
            list_push(&hidden, entry);
    }
    return hidden;
}

static bool imports_torch_symbol(const struct elf_file *elf)
{
    struct elf_symbol symbol;
    for (size_t index = 1; elf_symbol_at(elf, index, &symbol) && !symbol.defined; index++)
        if (text_starts_with(symbol.name, "_Z") && symbol_is_torchs(symbol.name))
            return true;
    return false;
}

/* Whether or not it declares that. */
static bool uses_torch(const struct rehearsal *rehearsal, const struct holding *holding)
{
    if (need_between(rehearsal->trace, holding->package,
                     graph_package(rehearsal->environment, "torch")))
        return true;
    list_each (path, &holding->binaries) {
        if (library_component(path))
            continue;
        const struct elf_file *elf = image_binary(rehearsal->stage.image, path)->elf;
        list_each (name, &elf->needed)
            if (library_is_torchs(name))
                return true;
        if (imports_torch_symbol(elf))
            return true;
    }
    return false;
}

static void add_loose_ends(struct examination *examination, const struct holding *holding,
                           const attempt_list *attempts)
{
    list_each (attempt, attempts) {
        if (!attempt_is_unanswered(attempt, attempts))
            continue;
        struct loose_end *end = NEW(struct loose_end);
        *end = (struct loose_end){attempt->path, holding->package ? holding->package->record : NULL,
                                  attempt_lack(attempt)};
        list_push(&examination->loose_ends, end);
    }
}

/* Notes what the holding links, and says whether any of that has to do with GPUs. */
static bool note_linked(struct holding *holding, const attempt_list *attempts)
{
    bool is_for_gpu = false;
    list_each (attempt, attempts)
        list_each (object, &attempt->linking.added) {
            if (!object->removed)
                list_push(&holding->linked, object->binary->path);
            list_each (name, &object->binary->elf->needed)
                is_for_gpu = is_for_gpu || library_component(name) || library_framework(name);
        }
    return is_for_gpu;
}

/* What loaded stays in the image. False when the package is broken. */
static bool import_package(struct rehearsal *rehearsal, struct holding *holding,
                           struct scene *scene)
{
    struct stage *stage = &rehearsal->stage;
    struct examination *examination = rehearsal->trace->examination;
    const struct package *package = holding->package;
    progress_step("following the needs of %s", package ? package->name : holding->framework);
    variable_list hidden = lend_dependencies(rehearsal, holding);
    attempt_list attempts = attempts_for(stage, holding);
    scene_close(scene, holding, &attempts);
    examination->binary_count += (int)holding->binaries.count;
    const struct attempt *fatal = attempts_fatal(stage, &attempts);
    bool is_for_gpu = note_linked(holding, &attempts);
    /* What was seen to happen needs no prediction. */
    bool was_imported = package && map_has(&rehearsal->imported, package->record);
    if (!fatal)
        add_loose_ends(examination, holding, &attempts);
    else if (!was_imported)
        scene_record_failure(scene, attempt_load(stage, fatal->path));
    if (rehearsal->trace->run.is_static && is_for_gpu)
        scene_record(scene);
    take_back(stage, &hidden);
    return !fatal;
}

static void import_apart(struct rehearsal *rehearsal, struct holding *holding)
{
    struct image *image = rehearsal->stage.image;
    size_t before = image->objects.count;
    import_package(rehearsal, holding, scene_after(rehearsal->base));
    image_remove_from(image, before);
    /* Symbol tables stay mapped, and those of a large environment add up. */
    list_each (path, &holding->linked) {
        const struct elf_file *elf = image_binary(image, path)->elf;
        elf_release(elf, elf_contents(elf));
    }
}

static const char *why_python_cannot_start(struct image *image, const char *version)
{
    struct linking linking = link_program(image);
    const struct binary *program = image->program->binary;
    if (program->elf->state != ELF_INTACT)
        return program->inode ? "it is not a program that can be read" : "it is not there";
    const char *found = version_truncate(text_after(path_name(program->path), "python"), 2);
    if (version_part(found, 1) >= 0 && version && !version_has_prefix(version, found))
        return text_format("its link leads to Python %s", found);
    if (!image->loader->is_glibc)
        return "this machine has no glibc loader for it";
    unmet_need_list versions = symbols_find_missing_versions(image, &linking.added);
    if (!linking.faults.count && !versions.count)
        return NULL;
    return text_format("it needs %s", linking.faults.count ? linking.faults.items[0]->name
                                                           : versions.items[0]->version);
}

/* The environment is for a system that is not here, so nothing of this one may count. Returns an
 * image with no Python and no default search path. */
static struct image *leave_this_machine(const struct rehearsal *rehearsal, struct image *image)
{
    struct run *run = &rehearsal->trace->run;
    const struct holding *first = list_first(rehearsal->holdings);
    const struct binary *sample = image->program->binary;
    if (first &&
        !path_is_inside(sample->inode ? sample->path : NULL, rehearsal->environment->prefix))
        sample = image_binary(image, first->binaries.items[0]);
    if (run->is_static) {
        run->machine = text_or(elf_machine_name(sample->elf), run->machine);
        run->glibc = NULL;
    }
    const char *nothing = path_join(image->settings.executable, "absent");
    return image_create(image->model, (struct image_settings){nothing, run->directory, NULL, NULL});
}

static void start_python(struct rehearsal *rehearsal, struct search_model *model)
{
    const struct run *run = &rehearsal->trace->run;
    const struct environment *environment = rehearsal->environment;
    struct image_settings settings = {
        .executable = text_or(environment->python, path_join(environment->prefix, "bin/python")),
        .directory = run->directory,
        .library_path = variables_get(&run->environment, "LD_LIBRARY_PATH"),
        .preload = variables_get(&run->environment, "LD_PRELOAD"),
    };
    struct image *image = image_create(model, settings);
    const char *problem = why_python_cannot_start(image, environment->python_version);
    if (problem)
        image = leave_this_machine(rehearsal, image);
    rehearsal->trace->examination->python_problem = problem;
    rehearsal->stage = (struct stage){.image = image, .knows_system = !problem};
    rehearsal->base = scene_of_start(image, environment);
}

/* torch opens NVIDIA's wheels, and programs count on that by importing it first. */
static struct holding *lend_for_torch(struct rehearsal *rehearsal)
{
    struct holding *torch = NULL;
    list_each (holding, rehearsal->holdings)
        if (!torch && text_equal(holding->framework, "torch"))
            torch = holding;
    list_each (holding, rehearsal->holdings)
        if (torch && holding->only_serves)
            lend(&rehearsal->stage, holding);
    return torch;
}

void rehearse(struct trace *trace, const struct environment *environment,
              const holding_list *holdings)
{
    struct search_model model = {.trace = trace};
    struct rehearsal rehearsal = {.trace = trace, .environment = environment, .holdings = holdings};
    list_each (file, &trace->files)
        if (file->package)
            map_add(&rehearsal.imported, file->package);
    start_python(&rehearsal, &model);
    struct holding *torch = lend_for_torch(&rehearsal);
    holding_list on_torch = {0};
    list_each (holding, holdings) {
        if (holding == torch || holding->only_serves)
            continue;
        if (torch && uses_torch(&rehearsal, holding))
            list_push(&on_torch, holding);
        else
            import_apart(&rehearsal, holding);
    }
    if (torch) {
        rehearsal.base = scene_after(rehearsal.base);
        rehearsal.stage.has_torch = import_package(&rehearsal, torch, rehearsal.base);
    }
    list_each (holding, &on_torch)
        if (rehearsal.stage.has_torch)
            import_apart(&rehearsal, holding);
    binaries_close(&model.binaries);
    trace_index(trace);
}
