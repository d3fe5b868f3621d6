#include "output/document.h"

#include "base/pool.h"
#include "base/text.h"

void document_set_verdict(struct document *document, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    document->verdict = text_vformat(format, arguments);
    va_end(arguments);
    document->tone = tone;
}

struct section *document_add_section(struct document *document, const char *title)
{
    struct section *section = NEW(struct section);
    *section = (struct section){.title = title, .priority = PRIORITY_NORMAL};
    list_push(&document->sections, section);
    return section;
}

struct block *section_add_block(struct section *section, enum block_kind kind, const char *label)
{
    struct block *block = NEW(struct block);
    *block = (struct block){.kind = kind, .label = label, .priority = section->priority};
    list_push(&section->blocks, block);
    return block;
}

static struct block *add_line(struct section *section, enum block_kind kind, const char *label,
                              const char *line)
{
    struct block *block = section_add_block(section, kind, label);
    list_push(&block->lines, line);
    return block;
}

struct block *section_add_paragraph(struct section *section, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(format, arguments);
    va_end(arguments);
    return add_line(section, BLOCK_PROSE, NULL, text);
}

struct block *section_add_row(struct section *section, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(format, arguments);
    va_end(arguments);
    return add_line(section, BLOCK_PROSE, label, text);
}

struct block *section_add_preformatted(struct section *section, const char *label, const char *line)
{
    struct block *last = list_last(&section->blocks);
    bool continues = last && last->kind == BLOCK_PREFORMATTED && text_equal(label, "");
    if (!continues)
        return add_line(section, BLOCK_PREFORMATTED, label, line);
    list_push(&last->lines, line);
    return last;
}

struct block *section_add_commands(struct section *section, const char *label,
                                   const string_list *commands)
{
    struct block *block = section_add_block(section, BLOCK_COMMANDS, label);
    list_each (command, commands)
        list_push(&block->lines, command);
    return block;
}

struct table *section_add_table(struct section *section, ...)
{
    struct table *table = &section_add_block(section, BLOCK_TABLE, NULL)->table;
    va_list headers;
    va_start(headers, section);
    for (const char *header; (header = va_arg(headers, const char *));)
        list_push(&table->headers, header);
    va_end(headers);
    return table;
}

struct table_row *table_add_row(struct table *table, ...)
{
    struct table_row *row = NEW(struct table_row);
    va_list cells;
    va_start(cells, table);
    while (row->cells.count < table->headers.count)
        list_push(&row->cells, text_or(va_arg(cells, const char *), ""));
    va_end(cells);
    list_push(&table->rows, row);
    return row;
}
