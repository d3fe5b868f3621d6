#include "facts/search/captures.h"

#include <signal.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/search/link.h"
#include "facts/search/nearest.h"
#include "facts/search/symbols.h"
#include "knowledge/components.h"

enum {
    SYMBOLS_KEPT = 3
};

/* Libraries whose functions are replaced by design, or whose copies stand in for each other. */
#define REPLACEABLE_LIBRARIES                                                             \
    "libc.so* libm.so* libdl.so* libpthread.so* librt.so* ld-*.so* libstdc++* libgcc_s* " \
    "libpython* libgomp* libomp* libiomp*"
/* The same of allocators, and of what every object has. */
#define REPLACEABLE_SYMBOLS "_init _fini _Zn[wa]* _Zd[la]* *alloc free *memalign"
/* std::collate<char>::id, one of libstdc++'s STB_GNU_UNIQUE variables. */
#define LOCALE_SYMBOL "_ZNSt7collateIcE2idE"

static const char *crash_key(const struct history *history)
{
    return text_format("crash %s", history->key);
}

bool captures_are_sought(const struct history *history)
{
    struct optional signal = history->process->exit_signal;
    return (optional_is(signal, SIGSEGV) || optional_is(signal, SIGABRT)) &&
           !map_has(&history->model->conclusions, crash_key(history));
}

/* A member of the global scope, and what it has captured so far. */
struct global {
    struct object *object;
    struct capture capture;
};
typedef LIST(struct global) global_list;

static void add_global(global_list *scope, struct map *seen, struct object *object,
                       const char *opened_by)
{
    if (object->removed || !map_add(seen, object->binary->path))
        return;
    struct global *global = NEW(struct global);
    *global = (struct global){object, {.captor = object->binary->path, .opened_by = opened_by}};
    list_push(scope, global);
}

/* As it was when `opened` was asked for, in the order that the loader consults it. */
static global_list global_scope(struct image *image, const struct object *opened)
{
    global_list scope = {0};
    struct map seen = {0};
    bool is_starting = true;
    list_each (object, &image->objects) {
        const struct load *load = object->load;
        is_starting &= !load || load->kind != LOAD_DLOPEN;
        if (is_starting) {
            add_global(&scope, &seen, object, NULL);
        } else if (load && load->global_ns && load->global_ns < opened->load->time_ns) {
            const char *opener = text_or(load->python_caller, load->path);
            add_global(&scope, &seen, object, opener);
            object_list closure = link_closure(image, object);
            list_each (dependency, &closure)
                add_global(&scope, &seen, dependency, opener);
        }
    }
    return scope;
}

/* Weak definitions and C++'s inline variables are the same in every copy, and meant to be one. */
static bool is_its_own(const struct object *holder, const struct elf_symbol *reference)
{
    struct elf_symbol symbol;
    return elf_find_symbol(holder->binary->elf, reference->name, reference->version, &symbol) &&
           !symbol.weak &&
           (symbol.type == STT_FUNC ||
            (symbol.type == STT_OBJECT && !text_starts_with(symbol.name, "_Z"))) &&
           !text_matches_any(symbol.name, REPLACEABLE_SYMBOLS) &&
           !text_matches_any(path_name(holder->name), REPLACEABLE_LIBRARIES) &&
           !library_component(holder->name);
}

static bool is_related(const struct trace *trace, const object_list *own,
                       const struct object *object)
{
    const struct package *package = trace_owner(trace, object->binary->path);
    list_each (member, own)
        if (member == object)
            return true;
    return package && package == trace_owner(trace, own->items[0]->binary->path);
}

static struct global *first_to_define(const global_list *scope, const struct elf_symbol *symbol)
{
    list_each (global, scope)
        if (elf_find_symbol(global->object->binary->elf, symbol->name, symbol->version, NULL))
            return global;
    return NULL;
}

/* `own` is what the dlopen would bind to by itself. Of several captors, the greatest counts. */
static struct capture *capture_of(struct image *image, const object_list *own,
                                  const struct object *victim)
{
    global_list scope = global_scope(image, list_first(own));
    struct capture *greatest = NULL;
    const struct elf_file *elf = victim->binary->elf;
    const bool *is_looked_up = elf_relocated_symbols(elf);
    struct elf_symbol symbol;
    for (size_t index = 0; index < elf_symbol_count(elf); index++) {
        if (!is_looked_up[index] || !elf_symbol_at(elf, index, &symbol) || symbol.weak)
            continue;
        struct global *global = first_to_define(&scope, &symbol);
        if (!global || is_related(image->model->trace, own, global->object))
            continue;
        const struct object *meant = symbols_find_definition(own, symbol.name, symbol.version);
        if (!meant || !is_its_own(meant, &symbol))
            continue;
        struct capture *capture = &global->capture;
        if (capture->symbol_count++ < SYMBOLS_KEPT)
            list_push(&capture->symbols,
                      text_or(nearest_demangle(symbol.name), text_copy(symbol.name)));
        if (!greatest || capture->symbol_count > greatest->symbol_count)
            greatest = capture;
    }
    return greatest;
}

/* A program's own definition is a copy of the shared library's, which it is linked to. */
static struct capture *capture_of_locale(const struct image *image, const struct object *victim)
{
    const struct object *first = symbols_find_definition(&image->objects, LOCALE_SYMBOL, NULL);
    if (!first || first == victim || first == image->program ||
        !elf_find_symbol(victim->binary->elf, LOCALE_SYMBOL, NULL, NULL))
        return NULL;
    struct capture *capture = NEW(struct capture);
    *capture = (struct capture){.captor = first->binary->path, .is_cxx_runtime = true};
    return capture;
}

/* An initializer may open libraries too, so the one that was left open need not be the latest. */
static struct object *last_opened(const struct history *history, const struct image *image)
{
    struct object *last = NULL;
    list_each (object, &image->objects) {
        const struct load *load = object->load;
        if (load && !object->removed && load->kind == LOAD_DLOPEN &&
            load->process == history->process->id &&
            (!last || load->unfinished || !last->load->unfinished))
            last = object;
    }
    return last;
}

void captures_find(const struct history *history, struct image *image)
{
    struct object *opened = captures_are_sought(history) ? last_opened(history, image) : NULL;
    if (!opened)
        return;
    map_add(&history->model->conclusions, crash_key(history));
    object_list own = {0}, closure = link_closure(image, opened);
    list_push(&own, opened);
    list_each (dependency, &closure)
        list_push(&own, dependency);
    list_each (object, &own) {
        if (!object->load || object->index < opened->index)
            continue;
        struct capture *capture = capture_of(image, &own, object);
        object->load->capture = capture ? capture : capture_of_locale(image, object);
    }
}
