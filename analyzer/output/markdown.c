/* GitHub's Markdown, which GitLab and most trackers read too. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/text.h"
#include "output/backends.h"

enum {
    SHORTEST_FENCE = 3
};

static void add_escaped(struct buffer *page, const char *word)
{
    for (const char *at = word; *at; at++) {
        bool inside_word =
            at > word && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        bool starts_link =
            (*at == ':' && at[1] == '/') || (*at == '(' && at > word && at[-1] == ']');
        if (*at == '<' || *at == '>' || *at == '&')
            buffer_add(page, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (strchr("\\`*[]|~#$@", *at) || (*at == '_' && !inside_word) || starts_link)
            buffer_format(page, "\\%c", *at);
        else
            buffer_add_char(page, *at);
    }
}

/* In a code span a path can be copied, and a tracker makes no link, mention or emoji of it. */
static void add_word(struct buffer *page, const char *word)
{
    size_t start = strspn(word, "("), end = strlen(word);
    while (end > start && strchr(".,:;)", word[end - 1]))
        end--;
    const char *core = text_slice(word + start, end - start);
    bool is_code = strpbrk(core, "/@#:") || text_contains(core, "www.");
    if (is_code && !strpbrk(core, "`|\\<>[]"))
        buffer_format(page, "%.*s`%s`%s", (int)start, word, core, word + end);
    else
        add_escaped(page, word);
}

static void add_inline(struct buffer *page, const char *text)
{
    string_list words = text_words(text, " ");
    list_each (word, &words) {
        buffer_add(page, word_index ? " " : "");
        add_word(page, word);
    }
}

/* At the start of a line, "- " or "1. " would begin a list, and "==" underline a heading. */
static void add_line(struct buffer *page, const char *text)
{
    text += strspn(text, " ");
    size_t digits = strspn(text, "0123456789");
    if (text[digits] && strchr(digits ? ".)" : "-+=", text[digits]) &&
        !isalnum((unsigned char)text[digits + 1])) {
        buffer_format(page, "%.*s\\%c%s", (int)digits, text, text[digits],
                      text[digits + 1] == ' ' ? " " : "");
        text += digits + 1;
    }
    add_inline(page, text);
}

static void add_fenced(struct buffer *page, const struct block *block)
{
    size_t length = SHORTEST_FENCE;
    list_each (line, &block->lines)
        for (const char *at = line; (at = strchr(at, '`')); at += strspn(at, "`"))
            length = MAX(length, strspn(at, "`") + 1);
    struct buffer fence = {0};
    while (fence.size < length)
        buffer_add_char(&fence, '`');
    buffer_format(page, "%s%s\n%s\n", buffer_text(&fence),
                  block->kind == BLOCK_COMMANDS ? "sh" : "text", text_join(&block->lines, "\n"));
    buffer_format(page, "%s\n", buffer_text(&fence));
}

static void add_cells(struct buffer *page, const string_list *cells)
{
    list_each (cell, cells) {
        buffer_add(page, "| ");
        add_inline(page, cell);
        buffer_add(page, " ");
    }
    buffer_add(page, "|\n");
}

static void add_table(struct buffer *page, const struct table *table)
{
    add_cells(page, &table->headers);
    for (size_t index = 0; index < table->headers.count; index++)
        buffer_add(page, "|---");
    buffer_add(page, "|\n");
    list_each (row, &table->rows)
        add_cells(page, &row->cells);
}

static void add_block(struct buffer *page, const struct block *block)
{
    if (!text_is_empty(block->label)) {
        buffer_add(page, "**");
        add_inline(page, block->label);
        buffer_add(page, block->kind == BLOCK_PROSE ? ":** " : ":**\n\n");
    }
    if (block->kind == BLOCK_TABLE) {
        add_table(page, &block->table);
    } else if (block->kind == BLOCK_PROSE) {
        list_each (line, &block->lines) {
            add_line(page, line);
            buffer_add(page, line_index + 1 < block->lines.count ? "  \n" : "\n");
        }
    } else {
        add_fenced(page, block);
    }
    buffer_add(page, "\n");
}

static void add_section(struct buffer *page, const struct section *section)
{
    if (section->title) {
        buffer_add(page, section->collapsed ? "<details><summary>\n\n" : "#### ");
        add_line(page, section->title);
        buffer_add(page, section->collapsed ? "\n\n</summary>\n\n" : "\n\n");
    }
    list_each (block, &section->blocks)
        add_block(page, block);
    if (section->title && section->collapsed)
        buffer_add(page, "</details>\n\n");
}

void backend_print_markdown(const struct document *document, FILE *stream)
{
    struct buffer page = {0};
    if (document->verdict) {
        buffer_add(&page, "### cudatrace: ");
        add_inline(&page, document->verdict);
        buffer_add(&page, "\n\n");
    }
    list_each (section, &document->sections)
        add_section(&page, section);
    page.size -= page.size > 0;
    fputs(buffer_text(&page), stream);
}
