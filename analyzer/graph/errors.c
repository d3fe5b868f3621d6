#include "graph/errors.h"

#include "base/pool.h"
#include "base/text.h"

/* The text inside the quotes that come after `skipped` others. */
static const char *quoted(const char *message, size_t skipped)
{
    string_list parts = text_split(message, "'");
    return parts.count > 2 * skipped + 2 ? parts.items[2 * skipped + 1] : NULL;
}

/* These are the interpreter's own words, the same from Python 3.7 on. */
static void read_miss(struct raised *raised)
{
    const char *message = raised->message;
    if (text_starts_with(message, "No module named '")) {
        raised->module = quoted(message, 0);
    } else if (text_matches(message, "cannot import name '*' from *'*'*")) {
        raised->name = quoted(message, 0);
        raised->module = quoted(message, 1);
    } else if (text_matches(message, "module '*' has no attribute '*'*") ||
               text_matches(message, "partially initialized module '*' has no attribute '*'*")) {
        raised->module = quoted(message, 0);
        raised->name = quoted(text_after(message, " has no attribute "), 0);
    }
}

static void add_raised(raised_list *all, struct raised fields, const char *file)
{
    struct raised *raised = NEW(struct raised);
    *raised = fields;
    if (!raised->frames.count && file) {
        struct python_frame *frame = NEW(struct python_frame);
        frame->file = file;
        list_push(&raised->frames, frame);
    }
    read_miss(raised);
    list_push(all, raised);
}

static void add_chain(raised_list *all, const struct python *python,
                      const struct python_exception *outer)
{
    add_raised(all, (struct raised){python, outer->type, outer->message, .frames = outer->frames},
               outer->file);
    list_each (cause, &outer->causes)
        add_raised(all,
                   (struct raised){python, cause->type, cause->message, .frames = cause->frames},
                   cause->file);
}

raised_list errors_raised(const struct trace *trace)
{
    raised_list all = {0};
    list_each (python, &trace->pythons) {
        if (python->exception)
            add_chain(&all, python, python->exception);
        list_each (shown, &python->shown)
            add_chain(&all, python, shown);
    }
    return all;
}

const char *raised_missed(const struct raised *raised)
{
    return raised->name ? text_format("%s.%s", raised->module, raised->name) : raised->module;
}
