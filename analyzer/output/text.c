/* Lays a document out as passages of lines, then leaves out the least important until it fits. */
#include <sys/param.h>

#include "base/buffer.h"
#include "base/pool.h"
#include "base/text.h"
#include "output/backends.h"
#include "output/terminal.h"
#include "words/phrases.h"

enum {
    COLUMN_GAP = 2,
    INDENT = 2,
    OVERFLOW_INDENT = 4,
    WIDEST_COLUMN = 44,
    MOST_NAMED_ROWS = 10,
    LOG_WIDTH = 80,        /* at which text that is not wrapped is taken to be read */
    LEAST_TEXT_WIDTH = 24, /* beside a label; with less, the text goes under it */
};

/* Lines that are shown or left out together. A heading is shown while anything under it is. */
struct passage {
    string_list lines;
    enum priority priority;
    struct passage *heading;
    size_t shown_below;
    const char *name;          /* of a table's row: its first cell */
    struct passage *remainder; /* of a table's header: the line that names its hidden rows */
    string_list names;         /* of a remainder */
    bool is_heading;
    bool is_command;
    bool hidden;
};

struct page {
    struct terminal terminal;
    LIST(struct passage) passages;
    size_t indent;      /* of the section in hand */
    size_t label_width; /* likewise, with the gap after it */
};

static struct passage *add_passage(struct page *page, struct passage *heading,
                                   enum priority priority)
{
    struct passage *passage = NEW(struct passage);
    *passage = (struct passage){.priority = priority, .heading = heading};
    if (heading) {
        heading->is_heading = true;
        heading->shown_below++;
    }
    list_push(&page->passages, passage);
    return passage;
}

static void add_line(struct passage *passage, size_t indent, const char *text)
{
    list_push(&passage->lines, text_format("%*s%s", (int)indent, "", text));
}

static void add_wrapped(const struct page *page, struct passage *passage, size_t indent,
                        const char *text, enum tone tone, bool bold)
{
    string_list lines = terminal_wrap(&page->terminal, text, indent);
    list_each (line, &lines)
        add_line(passage, indent, terminal_paint(&page->terminal, line, tone, bold));
}

static string_list lines_of(const struct terminal *terminal, const struct block *block,
                            size_t margin)
{
    if (block->kind != BLOCK_PROSE)
        return block->lines;
    string_list lines = {0};
    list_each (sentence, &block->lines) {
        string_list wrapped = terminal_wrap(terminal, sentence, margin);
        list_each (line, &wrapped)
            list_push(&lines, line);
    }
    return lines;
}

static void lay_out_lines(struct page *page, struct passage *heading, const struct block *block)
{
    const struct terminal *terminal = &page->terminal;
    struct passage *passage = add_passage(page, heading, block->priority);
    passage->is_command = block->kind == BLOCK_COMMANDS;
    bool stacked = page->indent + page->label_width + LEAST_TEXT_WIDTH > terminal->width;
    size_t margin = page->indent + (!block->label ? 0 : stacked ? INDENT : page->label_width);
    const char *label = text_is_empty(block->label) ? NULL : block->label;
    if (label && stacked) {
        add_wrapped(page, passage, page->indent, label, block->tone, true);
        label = NULL;
    }
    string_list lines = lines_of(terminal, block, margin);
    enum tone tone = text_is_empty(block->label) ? block->tone : TONE_PLAIN;
    list_each (line, &lines) {
        const char *text = terminal_paint(terminal, line, tone, block->kind == BLOCK_COMMANDS);
        if (label && line_index == 0) {
            const char *padded = terminal_pad(label, page->label_width);
            text = text_format("%s%s", terminal_paint(terminal, padded, block->tone, true), text);
        }
        add_line(passage, label && line_index == 0 ? page->indent : margin, text);
    }
}

/* Where each column starts. One long path is not allowed to widen every row. */
static size_t *column_stops(const struct table *table)
{
    size_t *stops = pool_alloc_array(table->headers.count + 1, sizeof *stops);
    list_each (header, &table->headers) {
        size_t width = terminal_width_of(header);
        list_each (row, &table->rows) {
            size_t own = terminal_width_of(row->cells.items[header_index]);
            width = own <= WIDEST_COLUMN ? MAX(width, own) : width;
        }
        stops[header_index + 1] = stops[header_index] + width + COLUMN_GAP;
    }
    return stops;
}

/* A long cell pushes the next ones along. Those that pass the edge go on lines of their own. */
static void add_cells(const struct page *page, struct passage *passage, const size_t *stops,
                      const string_list *cells, enum tone tone)
{
    const char *line = cells->items[0];
    size_t index = 1;
    for (; index < cells->count; index++) {
        const char *cell = cells->items[index];
        size_t start = MAX(stops[index], terminal_width_of(line) + COLUMN_GAP);
        if (*cell && page->indent + start + terminal_width_of(cell) > page->terminal.width)
            break;
        line = *cell ? text_format("%s%s", terminal_pad(line, start), cell) : line;
    }
    add_line(passage, page->indent, terminal_paint(&page->terminal, line, tone, false));
    for (; index < cells->count; index++)
        if (*cells->items[index])
            add_wrapped(page, passage, page->indent + OVERFLOW_INDENT, cells->items[index], tone,
                        false);
}

static void lay_out_table(struct page *page, struct passage *heading, const struct block *block)
{
    const struct table *table = &block->table;
    const size_t *stops = column_stops(table);
    struct passage *header = add_passage(page, heading, block->priority);
    if (*text_join(&table->headers, ""))
        add_cells(page, header, stops, &table->headers, TONE_QUIET);
    list_each (row, &table->rows) {
        struct passage *passage =
            add_passage(page, header, row->minor ? PRIORITY_LOW : block->priority);
        passage->name = row->cells.items[0];
        add_cells(page, passage, stops, &row->cells, row->tone);
    }
    header->remainder = add_passage(page, NULL, PRIORITY_ALWAYS);
}

static void lay_out_section(struct page *page, const struct section *section)
{
    bool is_first = page->passages.count == 0;
    struct passage *heading = add_passage(page, NULL, PRIORITY_ALWAYS);
    if (!is_first && !section->joined)
        add_line(heading, 0, "");
    if (section->title)
        add_wrapped(page, heading, 0, section->title, section->tone, true);
    page->indent = section->title ? INDENT : 0;
    page->label_width = 0;
    list_each (block, &section->blocks)
        if (block->label)
            page->label_width =
                MAX(page->label_width, terminal_width_of(block->label) + COLUMN_GAP);
    list_each (block, &section->blocks) {
        if (block->kind == BLOCK_TABLE)
            lay_out_table(page, heading, block);
        else
            lay_out_lines(page, heading, block);
    }
}

/* The rows that it takes on a screen, which breaks long lines. A command counts as one. */
static size_t height_of(const struct page *page, const struct passage *passage)
{
    size_t width = page->terminal.width == SIZE_MAX ? LOG_WIDTH : page->terminal.width, rows = 0;
    list_each (line, &passage->lines)
        rows += passage->is_command ? 1 : (MAX(terminal_width_of(line), 1) + width - 1) / width;
    return rows;
}

/* Returns the rows that this saves. A table that loses a row gains a line that says so. */
static size_t hide(const struct page *page, struct passage *passage)
{
    struct passage *heading = passage->heading;
    size_t saved = height_of(page, passage);
    passage->hidden = true;
    if (passage->remainder) {
        passage->remainder->hidden = true;
        saved++;
    }
    if (passage->name) {
        saved -= heading->remainder->names.count == 0;
        list_push(&heading->remainder->names, passage->name);
    }
    return saved + (heading && --heading->shown_below == 0 ? hide(page, heading) : 0);
}

static void name_hidden_rows(const struct page *page, struct passage *remainder)
{
    strings_sort(&remainder->names);
    const char *line;
    size_t named = MOST_NAMED_ROWS;
    do
        line = named ? text_format("... %s", phrase_list(&remainder->names, named))
                     : text_format("... %zu more", remainder->names.count);
    while (named-- && terminal_width_of(line) > page->terminal.width);
    add_line(remainder, 0, terminal_paint(&page->terminal, line, TONE_QUIET, false));
}

static void fit(struct page *page, size_t limit)
{
    size_t total = 0, saved = 0;
    list_each (passage, &page->passages)
        total += height_of(page, passage);
    if (total <= limit)
        return;
    for (enum priority level = PRIORITY_LOW; level > PRIORITY_ALWAYS; level--) {
        for (size_t index = page->passages.count; index-- > 0 && total - saved >= limit;) {
            struct passage *passage = page->passages.items[index];
            if (passage->priority == level && !passage->is_heading)
                saved += hide(page, passage);
        }
    }
    list_each (passage, &page->passages)
        if (passage->names.count)
            name_hidden_rows(page, passage);
    if (!saved)
        return;
    /* What is always shown at the end, such as a fix or a path to copy, stays last. */
    size_t index = page->passages.count;
    while (index > 1 && page->passages.items[index - 1]->priority == PRIORITY_ALWAYS &&
           !page->passages.items[index - 1]->hidden)
        index--;
    while (index > 1 && page->passages.items[index - 1]->hidden)
        index--;
    struct passage *last = page->passages.items[index - 1];
    const char *notice = text_format("(%zu more lines: add -v)", saved);
    add_line(last, 0, terminal_paint(&page->terminal, notice, TONE_QUIET, false));
}

void backend_print_text(const struct document *document, FILE *stream)
{
    struct page page = {.terminal = terminal_of(stream)};
    if (document->verdict)
        add_wrapped(&page, add_passage(&page, NULL, PRIORITY_ALWAYS), 0,
                    text_format("cudatrace: %s", document->verdict), document->tone, true);
    list_each (section, &document->sections)
        lay_out_section(&page, section);
    if (document->line_limit)
        fit(&page, document->line_limit);

    /* In one piece, so that the reports of ranks that share a stderr do not interleave. */
    struct buffer text = {0};
    list_each (passage, &page.passages)
        if (!passage->hidden)
            list_each (line, &passage->lines)
                buffer_format(&text, "%s\n", line);
    fputs(buffer_text(&text), stream);
}
