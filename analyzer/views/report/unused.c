/* The copies of CUDA on the machine that the run passed over, and why. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "views/report/parts.h"
#include "words/owners.h"
#include "words/phrases.h"
#include "words/reasons.h"

enum {
    MOST_NAMED = 3,
    MOST_BRIEF_PLACES = 1,
};

/* A toolkit, an environment or a folder that holds unused copies. */
struct unused {
    const char *place;
    const struct toolkit *toolkit;
    string_list contents;
    const struct library *winner; /* over `rival`; both NULL when nothing there was in the race */
    const struct rival *rival;
};

struct unused_places {
    LIST(struct unused) list;
    struct map by_place;
    struct map loaded; /* paths, and the roots of their toolkits */
};

static struct unused *place_named(struct unused_places *places, const char *place)
{
    struct unused *unused = map_get(&places->by_place, place);
    if (!unused) {
        unused = NEW(struct unused);
        unused->place = place;
        map_put(&places->by_place, place, unused);
        list_push(&places->list, unused);
    }
    return unused;
}

static const char *with_version(const char *title, const char *version)
{
    return version ? text_format("%s %s", title, version) : title;
}

static void add_toolkit(struct unused_places *places, const struct toolkit *toolkit)
{
    struct unused *unused = place_named(places, toolkit->root);
    unused->toolkit = toolkit;
    list_push(&unused->contents,
              toolkit->version ? text_format("CUDA %s", toolkit->version) : "the CUDA toolkit");
    if (toolkit->cudnn_version)
        list_push(&unused->contents, with_version("cuDNN", toolkit->cudnn_version));
}

/* Nobody wonders about a link stub, or about the copy that Triton keeps for itself. */
static bool was_in_the_race(const struct trace *trace, const struct file *winner,
                            const struct file *rival)
{
    const struct package *package = trace_package(trace, rival->package);
    bool is_bundled = package && rival->origin == ORIGIN_PIP &&
                      !component_is_packaged_as(winner->component, package->name);
    return !is_bundled && !text_equal(path_name(path_parent(rival->path)), "stubs");
}

static void add_rival(struct unused_places *places, const struct trace *trace,
                      const struct library *winner, const struct rival *rival)
{
    const struct file *file = trace_file(trace, rival->path);
    if (!file || map_has(&places->loaded, rival->path) ||
        !was_in_the_race(trace, winner->file, file))
        return;
    const struct package *package = trace_package(trace, file->package);
    const char *place = file->toolkit ? file->toolkit : path_parent(file->path);
    if (file->environment && !text_equal(file->environment, winner->file->environment))
        place = words_environment(trace, file->environment);
    else if (file->environment && package)
        place = text_format("the package %s", package->name);
    struct unused *unused = place_named(places, place);
    const char *title = component_title(winner->file->component);
    if (!unused->toolkit && title)
        strings_push_unique(&unused->contents, with_version(title, file->version));
    if (!unused->rival) {
        unused->winner = winner;
        unused->rival = rival;
    }
}

static struct unused_places find_unused(const struct report *report)
{
    struct unused_places places = {0};
    list_each (library, &report->libraries) {
        map_add(&places.loaded, library->file->path);
        if (library->file->toolkit)
            map_add(&places.loaded, library->file->toolkit);
    }
    list_each (toolkit, &report->trace->toolkits)
        if (!map_has(&places.loaded, toolkit->root))
            add_toolkit(&places, toolkit);
    list_each (library, &report->cuda)
        if (!library_is_private_copy(library->file->path))
            list_each (rival, &library->file->rivals)
                add_rival(&places, report->trace, library, rival);
    return places;
}

static const char *reason_for(const struct trace *trace, const struct unused *unused)
{
    if (!unused->rival)
        return "Nothing was loaded from it.";
    const char *loss = words_loss(trace, unused->winner->load, unused->rival);
    if (!unused->toolkit && unused->contents.count == 1)
        return text_format("It lost: %s.", loss);
    return text_format("Its %s lost: %s.", library_label(unused->winner->file), loss);
}

/* LD_LIBRARY_PATH beats a RUNPATH, so these are where another copy could still get in. */
static const char *runpath_caveat(const struct report *report)
{
    string_list names = {0};
    list_each (library, &report->cuda)
        if (library->load->found_by == FOUND_BY_RUNPATH &&
            !library_is_private_copy(library->file->path))
            strings_push_unique(&names, component_family(library->file->component));
    return names.count ? text_format(" LD_LIBRARY_PATH could still replace %s (RUNPATH).",
                                     phrase_list(&names, MOST_NAMED))
                       : "";
}

/* The thing that people find hardest to believe about conda and pip. */
static const char *why_packages_win(const struct report *report, const struct library *winner)
{
    enum origin origin = winner->file->origin;
    if (origin != ORIGIN_CONDA && origin != ORIGIN_PIP)
        return NULL;
    const char *lead =
        text_format("%s brought its own CUDA", words_installer(report->trace, winner->file));
    const char *caller = words_python_caller(report->trace, winner->load);
    if (winner->load->found_by == FOUND_BY_RPATH)
        return text_format("%s, and its files name that folder (RPATH), which is searched before "
                           "LD_LIBRARY_PATH and the system.%s",
                           lead, report->is_brief ? "" : runpath_caveat(report));
    if (winner->load->found_by == FOUND_BY_RUNPATH)
        return text_format("%s, and its files name that folder (RUNPATH), which is searched "
                           "before the system but after LD_LIBRARY_PATH.",
                           lead);
    if (winner->load->found_by == FOUND_BY_PATH && caller)
        return text_format("%s, and %s opens it by its path, so the system is not searched.", lead,
                           caller);
    return NULL;
}

void report_add_unused(struct report *report)
{
    if (!report->cuda.count)
        return;
    struct section *section = report_add_rows(report);
    struct unused_places places = find_unused(report);
    list_each (unused, &places.list) {
        struct block *row =
            section_add_row(section, unused_index ? "" : "Not used", "%s in %s. %s",
                            phrase_list(&unused->contents, report->verbose ? SIZE_MAX : MOST_NAMED),
                            unused->place, reason_for(report->trace, unused));
        row->priority = unused_index < MOST_BRIEF_PLACES ? PRIORITY_NORMAL : PRIORITY_LOW;
    }
    const struct library *runtime = report->runtime;
    const char *why = why_packages_win(report, runtime ? runtime : report->cuda.items[0]);
    if (places.list.count && why)
        section_add_row(section, "Why", "%s", why);
}
