/* Charts as styled lists: they reflow on a phone, and the browser can search them. */
#include <sys/param.h>

#include "base/text.h"
#include "output/html.h"
#include "words/phrases.h"

enum {
    AXIS_STEPS = 4
};

static void add_legend(struct buffer *page, const chart_item_list *items)
{
    string_list groups = {0};
    list_each (item, items)
        strings_push_unique(&groups, item->group);
    strings_sort(&groups);
    buffer_add(page, "<p class=\"legend\">");
    list_each (group, &groups)
        buffer_format(page, "<span data-group=\"%s\">%s</span> ", html_escape(group),
                      html_escape(group));
    buffer_add(page, "</p>\n");
}

void html_add_tree(struct buffer *page, const chart_item_list *items)
{
    add_legend(page, items);
    buffer_add(page, "<div class=\"tree\">");
    int open_lists = 0;
    list_each (item, items) {
        for (; open_lists > item->depth + 1; open_lists--)
            buffer_add(page, "</ul>");
        if (open_lists <= item->depth) {
            buffer_add(page, "<ul>");
            open_lists++;
        }
        buffer_format(page, "\n<li><span data-group=\"%s\">%s</span> <small>%s</small>",
                      html_escape(item->group), html_escape(item->label),
                      html_escape(item->detail));
    }
    for (; open_lists > 0; open_lists--)
        buffer_add(page, "</ul>");
    buffer_add(page, "</div>\n");
}

void html_add_timeline(struct buffer *page, const chart_item_list *items)
{
    int64_t end_ns = 1;
    list_each (item, items)
        end_ns = MAX(end_ns, item->end_ns);
    add_legend(page, items);
    buffer_add(page, "<div class=\"timeline\">\n<div class=\"axis\"><span></span><div>");
    for (int step = 0; step <= AXIS_STEPS; step++)
        buffer_format(page, "<small>%s</small>", phrase_duration(end_ns / AXIS_STEPS * step));
    buffer_add(page, "</div></div>\n");
    list_each (item, items) {
        double start = 100 * (double)item->start_ns / (double)end_ns;
        double width = 100 * (double)item->end_ns / (double)end_ns - start;
        buffer_format(page,
                      "<div title=\"at %s\"><span>%s <small>%s</small></span><div>"
                      "<i data-group=\"%s\" style=\"left:%.2f%%;width:%.2f%%\"></i></div></div>\n",
                      phrase_duration(item->start_ns), html_escape(item->label),
                      html_escape(item->detail), html_escape(item->group), MAX(start, 0),
                      MAX(width, 0));
    }
    buffer_add(page, "</div>\n");
}
