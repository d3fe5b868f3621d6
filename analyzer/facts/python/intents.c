/* A CPU build leaves no trace of having been asked for a GPU unless its exception goes uncaught,
 * so the program's source is the only other evidence. */
#include <string.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "facts/python/extensions.h"
#include "knowledge/frameworks.h"
#include "os/disk.h"

/* Blocks whose body runs whenever the program gets that far. */
#define PLAIN_BLOCKS "try:* with* if__name__* defmain(*"

/* A larger file is generated data. */
enum {
    LARGEST_SOURCE = 1 << 20
};

struct source {
    const char *file;
    string_list lines; /* the empty ones too */
};

static const char *squeeze(const char *line)
{
    char *squeezed = pool_alloc(strlen(line) + 1), *end = squeezed;
    for (; *line && *line != '#'; line++)
        if (!strchr(" \t\r", *line))
            *end++ = (char)(*line == '"' ? '\'' : *line);
    return squeezed;
}

static size_t indent_of(const char *line)
{
    return strspn(line, " \t");
}

static bool always_runs(const struct source *source, size_t index)
{
    const char *own = source->lines.items[index];
    if (text_matches_any(own, "*[[:space:]\\;]if[[:space:]]* if[[:space:]]* *lambda*"))
        return false;
    for (size_t indent = indent_of(own); indent > 0 && index-- > 0;) {
        const char *line = source->lines.items[index];
        if (indent_of(line) >= indent || !*squeeze(line))
            continue;
        /* A line that opens no block begins the statement that this one continues. */
        if (text_ends_with(squeeze(line), ":") && !text_matches_any(squeeze(line), PLAIN_BLOCKS))
            return false;
        indent = indent_of(line);
    }
    return true;
}

/* `if not ...:` and a body that stops the program with a failure. */
static bool is_gate(const struct source *source, size_t index)
{
    const char *own = source->lines.items[index];
    if (!text_matches(own, "*if not *"))
        return false;
    for (size_t next = index; next < source->lines.count; next++) {
        const char *line = source->lines.items[next];
        if (next > index && indent_of(line) <= indent_of(own))
            break;
        if (text_matches_any(squeeze(line), "raise* *:raise* *exit([!0\\)]*"))
            return true;
    }
    return false;
}

static struct intent *find_intent(const struct trace *trace, const char *framework,
                                  enum intent_kind kind)
{
    list_each (intent, &trace->intents)
        if (intent->kind == kind && text_equal(intent->framework, framework))
            return intent;
    return NULL;
}

/* The first of each kind is kept. A demand after the program has asked is taken to be guarded. */
static void scan_line(struct trace *trace, const struct source *source, size_t index,
                      const char *line, const struct framework_kind *row)
{
    const char *framework = row->name;
    for (const struct intent_phrase *phrase = row->phrases; phrase && phrase->text; phrase++) {
        if (!text_contains(line, strchr(phrase->text, ' ') ? squeeze(phrase->text) : phrase->text))
            continue;
        enum intent_kind kind = phrase->kind;
        if (kind == INTENT_DEMANDS_GPU &&
            (find_intent(trace, framework, INTENT_PREFERS_GPU) || !always_runs(source, index)))
            kind = INTENT_MENTIONS_GPU;
        if (kind == INTENT_PREFERS_GPU && is_gate(source, index))
            kind = INTENT_DEMANDS_GPU;
        if (find_intent(trace, framework, kind))
            continue;
        struct intent *intent = NEW(struct intent);
        *intent = (struct intent){kind, framework, phrase->text, source->file, (int)index + 1};
        list_push(&trace->intents, intent);
    }
}

static void scan(struct trace *trace, const char *file, const char *text)
{
    struct source source = {file, text_split(text, "\n")};
    for (size_t index = 0; index < source.lines.count; index++) {
        const char *line = squeeze(source.lines.items[index]);
        framework_kind_each (row)
            scan_line(trace, &source, index, line, row);
    }
}

static void scan_file(struct trace *trace, struct map *scanned, const char *path)
{
    size_t size = 0;
    const char *text = map_add(scanned, path) ? disk_read(path, &size) : NULL;
    if (text && size <= LARGEST_SOURCE)
        scan(trace, path, text);
}

static void scan_module(struct trace *trace, struct map *scanned, const char *directory,
                        const char *name)
{
    const char *path = path_join(directory, text_replace(name, ".", "/"));
    scan_file(trace, scanned, text_format("%s.py", path));
    scan_file(trace, scanned, path_join(path, "__main__.py"));
}

static void scan_program(struct trace *trace, struct map *scanned, const struct process *process)
{
    const char *previous = NULL;
    list_each (argument, &process->arguments) {
        bool is_code = text_equal(previous, "-c");
        /* pip and uv run a setup.py, in its own folder, through code of their own. */
        if (text_ends_with(argument, "/_in_process.py") ||
            (is_code && text_matches_any(argument, "*setup.py* *build_meta*")))
            scan_file(trace, scanned, path_join(process->directory, "setup.py"));
        else if (is_code)
            scan(trace, NULL, argument);
        else if (text_equal(previous, "-m"))
            scan_module(trace, scanned, process->directory, argument);
        else if (text_ends_with(argument, ".py"))
            scan_file(trace, scanned, path_join(process->directory, argument));
        else {
            previous = argument;
            continue;
        }
        return;
    }
}

/* The program's own modules are those beside it: the first entry of sys.path. */
static void scan_own_modules(struct trace *trace, struct map *scanned, const struct python *python,
                             const struct process *process)
{
    const char *entry = list_first(&python->search_path);
    const char *folder = entry ? path_normalize(path_join(process->directory, entry)) : NULL;
    list_each (module, &python->modules)
        if (text_ends_with(module->file, ".py") && text_equal(path_parent(module->file), folder))
            scan_file(trace, scanned, module->file);
}

static bool source_could_matter(const struct trace *trace)
{
    list_each (framework, &trace->frameworks)
        if (framework->imported && framework->cpu_only)
            return true;
    return trace->build_tools && !optional_is(trace->run.exit_code, 0);
}

void intents_gather(struct trace *trace)
{
    if (trace->run.kind == RUN_DOCTOR || !source_could_matter(trace))
        return;
    struct map scanned = {0};
    list_each (python, &trace->pythons) {
        const struct process *process = trace_process(trace, python->process);
        if (!process)
            continue;
        scan_program(trace, &scanned, process);
        scan_own_modules(trace, &scanned, python, process);
    }
}
