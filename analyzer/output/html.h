/* What the parts of the HTML back end share. */
#pragma once

#include "base/buffer.h"
#include "output/document.h"

/* Safe as an element's text and in a quoted attribute. NULL gives "". */
const char *html_escape(const char *text);

void html_add_tree(struct buffer *page, const chart_item_list *items);
void html_add_timeline(struct buffer *page, const chart_item_list *items);
