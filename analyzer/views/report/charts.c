/* The load graph, the timeline and the search trails. */
#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "views/explain.h"
#include "views/report/parts.h"
#include "words/phrases.h"
#include "words/reasons.h"

enum {
    DEEPEST_NODE = 40,    /* browsers flatten what is nested much further */
    PAUSES_IN_A_RUN = 25, /* a pause of more than this part of the run starts a new bar */
};

struct node {
    struct chart_item item;
    bool matters; /* it is CUDA, a framework's core or a failure, or it led to one */
    struct node *parent;
    LIST(struct node) children;
};

struct graph {
    struct node root;
    struct map by_path;
};

static const char *origin_group(const struct trace *trace, const char *path)
{
    const struct file *file = trace_file(trace, path);
    return enum_name(&origin_names, file ? file->origin : ORIGIN_OTHER);
}

/* A Python module goes by its folder and name, without the tag of the interpreter. */
static const char *short_name(const char *path)
{
    const char *module = text_before(path_name(path), ".cpython-");
    return module ? path_join(path_name(path_parent(path)), module) : path_name(path);
}

static struct node *add_node(struct node *parent, struct chart_item item, bool matters)
{
    struct node *node = NEW(struct node);
    while (parent->item.depth >= DEEPEST_NODE)
        parent = parent->parent;
    *node = (struct node){.item = item, .parent = parent};
    node->item.depth = parent->item.depth + 1;
    list_push(&parent->children, node);
    for (struct node *above = node; matters && above; above = above->parent)
        above->matters = true;
    return node;
}

static struct node *requester_node(struct graph *graph, const struct trace *trace,
                                   const struct load *load)
{
    const struct process *process = trace_process(trace, load->process);
    const char *path = text_or(load->requested_by, process ? process->executable : NULL);
    struct node *node = path ? map_get(&graph->by_path, path) : &graph->root;
    if (!node) {
        struct chart_item item = {.label = path_name(path), .group = origin_group(trace, path)};
        node = add_node(&graph->root, item, false);
        map_put(&graph->by_path, path, node);
    }
    return node;
}

static bool is_faulty(const struct report *report, const struct load *load)
{
    return load->failed && load->name && !load_was_undone(report->trace, load) &&
           !findings_call_harmless(&report->findings, load);
}

static void add_load(struct graph *graph, const struct report *report, const struct load *load)
{
    const struct trace *trace = report->trace;
    bool failed = is_faulty(report, load);
    const char *key = failed ? text_format("failed %s", load->name) : load->path;
    if ((load->failed && !failed) || !key || map_has(&graph->by_path, key))
        return;
    const struct file *file = trace_file(trace, load->path);
    const char *version = file && file->version ? text_format("%s, ", file->version) : "";
    struct chart_item item = {
        .label = short_name(text_or(load->name, load->path)),
        .detail =
            failed ? "did not load" : text_format("%s%s", version, words_found_by(trace, load)),
        .group = failed ? "failed" : origin_group(trace, load->path),
    };
    bool matters = failed || (file && file->component) || library_framework(load->path);
    map_put(&graph->by_path, key, add_node(requester_node(graph, trace, load), item, matters));
}

static void flatten(struct node *node, bool whole, chart_item_list *items)
{
    list_each (child, &node->children) {
        if (!whole && !child->matters)
            continue;
        struct chart_item *item = NEW(struct chart_item);
        *item = child->item;
        list_push(items, item);
        flatten(child, whole, items);
    }
}

static void add_graphs(struct report *report)
{
    struct graph graph = {.root.item.depth = -1};
    list_each (load, &report->trace->loads)
        add_load(&graph, report, load);
    struct section *section = document_add_section(&report->document, "Load graph");
    section_add_paragraph(section, "Each library is under the file that first asked for it.")
        ->tone = TONE_QUIET;
    flatten(&graph.root, !graph.root.matters, &section_add_block(section, BLOCK_TREE, NULL)->items);
    if (!graph.root.matters)
        return;
    section = document_add_section(&report->document, "The whole graph, with what is not CUDA");
    section->collapsed = section->nested = true;
    flatten(&graph.root, true, &section_add_block(section, BLOCK_TREE, NULL)->items);
}

static struct chart_item *add_span(chart_item_list *items, struct chart_item span)
{
    struct chart_item *item = NEW(struct chart_item);
    *item = span;
    list_push(items, item);
    return item;
}

struct burst {
    struct chart_item *bar;
    size_t followers;
};

/* Ordinary libraries of one origin that load close together share a bar. */
static void add_to_burst(struct map *bursts, chart_item_list *items, struct chart_item span,
                         int64_t longest_pause_ns)
{
    struct burst *burst = map_get(bursts, span.group);
    if (burst && span.start_ns - burst->bar->end_ns <= longest_pause_ns) {
        burst->bar->end_ns = span.end_ns;
        burst->bar->detail = text_format("and %zu more", ++burst->followers);
        return;
    }
    burst = NEW(struct burst);
    burst->bar = add_span(items, span);
    map_put(bursts, span.group, burst);
}

static void add_load_spans(const struct report *report, chart_item_list *items)
{
    const struct trace *trace = report->trace;
    int64_t longest_pause_ns =
        trace->loads.items[trace->loads.count - 1]->time_ns / PAUSES_IN_A_RUN;
    struct map seen = {0}, bursts = {0};
    list_each (load, &trace->loads) {
        bool failed = is_faulty(report, load);
        const char *name = failed ? load->name : load->failed ? NULL : load->path;
        if (!name || !map_add(&seen, name))
            continue;
        struct chart_item span = {
            .label = short_name(text_or(load->name, name)),
            .detail = failed ? "did not load" : NULL,
            .group = failed ? "failed" : origin_group(trace, load->path),
            .start_ns = load->time_ns,
            .end_ns = load->time_ns,
        };
        if (failed || library_component(name))
            add_span(items, span);
        else
            add_to_burst(&bursts, items, span, longest_pause_ns);
    }
}

static int compare_starts(const void *left, const void *right)
{
    int64_t first = ((const struct chart_item *)left)->start_ns;
    int64_t second = ((const struct chart_item *)right)->start_ns;
    return (first > second) - (first < second);
}

static void add_jit_span(chart_item_list *items, const char *path, const char *what,
                         int64_t start_ns, int64_t duration_ns)
{
    const char *time = duration_ns ? text_format(", %s", phrase_duration(duration_ns)) : "";
    add_span(items, (struct chart_item){.label = text_or(path_name(path), "GPU code"),
                                        .detail = text_format("%s%s", what, time),
                                        .group = "JIT",
                                        .start_ns = start_ns,
                                        .end_ns = start_ns + duration_ns});
}

static void add_timeline(struct report *report)
{
    const struct trace *trace = report->trace;
    struct section *section = document_add_section(&report->document, "Timeline of loads and JIT");
    chart_item_list *items = &section_add_block(section, BLOCK_TIMELINE, NULL)->items;
    add_load_spans(report, items);
    list_each (module, &trace->gpu_modules)
        if (module->outcome == OUTCOME_JIT)
            add_jit_span(items, module->owner, module->observed ? "JIT" : "JIT, predicted",
                         module->time_ns, module->duration_ns);
    list_each (compiler, &trace->gpu_compilers)
        add_jit_span(items, compiler->path, "compiling", compiler->time_ns, compiler->duration_ns);
    list_sort(items, compare_starts);
}

static struct section *add_trail_section(struct report *report, const char *name, const char *gist)
{
    struct section *section =
        document_add_section(&report->document, text_format("%s: %s", name, gist));
    section->collapsed = section->nested = true;
    return section;
}

static void add_trails(struct report *report, bool of_cuda)
{
    list_each (library, &report->libraries)
        if ((library->file->component != NULL) == of_cuda)
            explain_library(add_trail_section(report, library_label(library->file),
                                              words_found_by(report->trace, library->load)),
                            report->trace, library, true);
}

void report_add_charts(struct report *report)
{
    if (!report->trace->loads.count)
        return;
    add_graphs(report);
    if (report->trace->run.kind != RUN_SNAPSHOT)
        add_timeline(report);

    struct section *section = document_add_section(&report->document, "Search trails");
    section_add_paragraph(section, "Who asked for each library, and where the loader looked.")
        ->tone = TONE_QUIET;
    struct map seen = {0};
    list_each (load, &report->trace->loads) {
        if (!is_faulty(report, load) || !map_add(&seen, load->name))
            continue;
        section = add_trail_section(report, path_name(load->name), "did not load");
        section->tone = TONE_BAD;
        explain_failure(section, report->trace, load, true);
    }
    add_trails(report, true);
    section = document_add_section(&report->document, "Search trails of the other libraries");
    section->collapsed = true;
    section_add_paragraph(section, "In the order that they loaded.")->tone = TONE_QUIET;
    add_trails(report, false);
}
