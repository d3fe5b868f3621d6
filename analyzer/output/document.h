/* An answer for people, apart from its format. All its text is plain: printing it (output.h)
 * redacts and escapes. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/list.h"

enum {
    SCREEN_LINES = 40
};

/* Only ever colour: the words must say the same. */
enum tone {
    TONE_PLAIN,
    TONE_QUIET,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
};

/* When text must fit a screen, the later kinds go first, and within a kind the later lines. */
enum priority {
    PRIORITY_ALWAYS,
    PRIORITY_HIGH,
    PRIORITY_NORMAL,
    PRIORITY_LOW,
};

struct table_row {
    string_list cells;
    enum tone tone;
    LIST(enum tone) cell_tones; /* one for each cell of a grid, which HTML shades; else empty */
    bool minor;                 /* it has PRIORITY_LOW, whatever the table has */
    const char *group;          /* gives the row a colour in HTML, such as that of an origin */
};

struct table {
    string_list headers;
    LIST(struct table_row) rows;
};

/* A node of a tree, or a span of time. */
struct chart_item {
    const char *label;
    const char *detail;
    const char *group; /* chooses the colour */
    int depth;         /* in a tree: its parent is the last item that is less deep */
    int64_t start_ns;
    int64_t end_ns;
};
typedef LIST(struct chart_item) chart_item_list;

enum block_kind {
    BLOCK_PROSE,
    BLOCK_PREFORMATTED, /* never wrapped */
    BLOCK_COMMANDS,     /* never wrapped or shortened, and shown whole or not at all */
    BLOCK_TABLE,
    BLOCK_TREE, /* this and the next are drawn in HTML only */
    BLOCK_TIMELINE,
};

struct block {
    enum block_kind kind;
    const char *label; /* NULL for none; "" goes on under the label before it */
    enum tone tone;
    enum priority priority;
    string_list lines;
    struct table table;
    chart_item_list items;
};

struct section {
    const char *title; /* may be NULL */
    enum tone tone;
    enum priority priority; /* of the blocks that are added from now on */
    bool collapsed;         /* starts closed, where the format can */
    bool joined;            /* in text, no blank line comes before it */
    bool nested;            /* in HTML, it goes inside the last section that is not */
    LIST(struct block) blocks;
};

struct document {
    const char *verdict; /* the first line; may be NULL */
    enum tone tone;
    size_t line_limit; /* of text without -v; 0 for none */
    LIST(struct section) sections;
};

PRINTF_LIKE(3)
void document_set_verdict(struct document *document, enum tone tone, const char *format, ...);

/* A section that gets no block is not printed. */
struct section *document_add_section(struct document *document, const char *title);

struct block *section_add_block(struct section *section, enum block_kind kind, const char *label);
PRINTF_LIKE(2)
struct block *section_add_paragraph(struct section *section, const char *format, ...);
PRINTF_LIKE(3)
struct block *section_add_row(struct section *section, const char *label, const char *format, ...);
/* `label` may be NULL in these two. */
struct block *section_add_preformatted(struct section *section, const char *label,
                                       const char *line);
struct block *section_add_commands(struct section *section, const char *label,
                                   const string_list *commands);

/* The headers end with NULL. A table that gets no row is not printed. */
__attribute__((sentinel)) struct table *section_add_table(struct section *section, ...);
/* One string for each header. NULL is an empty cell. */
struct table_row *table_add_row(struct table *table, ...);
