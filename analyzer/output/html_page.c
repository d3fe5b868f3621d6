/* One page that asks the network for nothing. */
#include "base/text.h"
#include "output/backends.h"
#include "output/html.h"

__asm__(".pushsection .rodata\n"
        ".global html_style\n"
        "html_style:\n"
        ".incbin \"analyzer/output/page.css\"\n"
        ".byte 0\n"
        ".popsection");
extern const char html_style[];

/* The page's policy lets this script run, by its hash, and no other. */
#define COPY_SCRIPT                                                  \
    "for(const c of document.querySelectorAll('.commands')){"        \
    "const b=document.createElement('button');b.textContent='Copy';" \
    "b.onclick=()=>{getSelection().selectAllChildren(c);"            \
    "if(document.execCommand('copy'))b.textContent='Copied'};c.before(b)}"
#define COPY_SCRIPT_HASH "sha256-fG9OJ/K6F1WRjRwPF5sWs7+DZAElmsT2iia9ymDNhsc="

static const char *const tone_classes[] = {
    [TONE_PLAIN] = "plain",     [TONE_QUIET] = "quiet", [TONE_GOOD] = "good",
    [TONE_WARNING] = "warning", [TONE_BAD] = "bad",
};

const char *html_escape(const char *text)
{
    static const char *const entities[][2] = {
        {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"},
    };
    text = text_or(text, "");
    array_each (entity, entities)
        text = text_replace(text, (*entity)[0], (*entity)[1]);
    return text;
}

static void add_table(struct buffer *page, const struct table *table)
{
    bool is_grid = table->rows.count && table->rows.items[0]->cell_tones.count;
    buffer_add(page, is_grid ? "<table class=\"grid\">\n" : "<table>\n");
    if (*text_join(&table->headers, "")) {
        buffer_add(page, "<thead><tr>");
        list_each (header, &table->headers)
            buffer_format(page, "<th>%s</th>", html_escape(header));
        buffer_add(page, "</tr></thead>\n");
    }
    list_each (row, &table->rows) {
        buffer_format(page, "<tr class=\"%s\"", tone_classes[row->tone]);
        if (row->group)
            buffer_format(page, " data-group=\"%s\"", html_escape(row->group));
        buffer_add(page, ">");
        list_each (cell, &row->cells)
            if (cell_index < row->cell_tones.count)
                buffer_format(page, "<td class=\"%s\">%s</td>",
                              tone_classes[*row->cell_tones.items[cell_index]], html_escape(cell));
            else
                buffer_format(page, "<td>%s</td>", html_escape(cell));
        buffer_add(page, "</tr>\n");
    }
    buffer_add(page, "</table>\n");
}

static void add_content(struct buffer *page, const struct block *block)
{
    const char *text = html_escape(text_join(&block->lines, "\n"));
    switch (block->kind) {
    case BLOCK_PROSE:
        buffer_format(page, "<p class=\"%s\">%s</p>\n",
                      tone_classes[text_is_empty(block->label) ? block->tone : TONE_PLAIN], text);
        break;
    case BLOCK_PREFORMATTED:
        buffer_format(page, "<pre>%s</pre>\n", text);
        break;
    case BLOCK_COMMANDS:
        buffer_format(page, "<div class=\"copy\"><pre class=\"commands\">%s</pre></div>\n", text);
        break;
    case BLOCK_TABLE:
        add_table(page, &block->table);
        break;
    case BLOCK_TREE:
        html_add_tree(page, &block->items);
        break;
    case BLOCK_TIMELINE:
        html_add_timeline(page, &block->items);
        break;
    }
}

/* Leaves the section's element open, and returns its name. */
static const char *open_section(struct buffer *page, const struct section *section)
{
    bool collapsed = section->collapsed && section->title;
    const char *element = collapsed ? "details" : "section", *title = collapsed ? "summary" : "h2";
    buffer_format(page, "<%s class=\"%s\">\n", element, tone_classes[section->tone]);
    if (section->title)
        buffer_format(page, "<%s>%s</%s>\n", title, html_escape(section->title), title);
    list_each (block, &section->blocks) {
        if (block->label)
            buffer_format(page, "<div class=\"row\"><b class=\"%s\">%s</b>",
                          tone_classes[block->tone], html_escape(block->label));
        add_content(page, block);
        if (block->label)
            buffer_add(page, "</div>\n");
    }
    return element;
}

static void add_sections(struct buffer *page, const struct document *document)
{
    const char *outer = NULL;
    list_each (section, &document->sections) {
        if (outer && !section->nested)
            buffer_format(page, "</%s>\n", outer);
        const char *element = open_section(page, section);
        if (section->nested)
            buffer_format(page, "</%s>\n", element);
        else
            outer = element;
    }
    if (outer)
        buffer_format(page, "</%s>\n", outer);
}

void backend_print_html(const struct document *document, FILE *stream)
{
    struct buffer page = {0};
    const char *verdict = html_escape(document->verdict);
    buffer_format(&page,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; style-src 'unsafe-inline'; "
                  "script-src '" COPY_SCRIPT_HASH "'\">\n"
                  "<title>cudatrace%s%s</title>\n<style>\n%s</style>\n</head>\n<body>\n"
                  "<header class=\"%s\"><p>cudatrace</p><h1>%s</h1></header>\n<main>\n",
                  *verdict ? ": " : "", verdict, html_style, tone_classes[document->tone], verdict);
    add_sections(&page, document);
    bool has_commands = text_contains(buffer_text(&page), "<pre class=\"commands\">");
    buffer_format(&page, "</main>\n%s</body>\n</html>\n",
                  has_commands ? "<script>" COPY_SCRIPT "</script>\n" : "");
    fputs(buffer_text(&page), stream);
}
