#include "graph/errors.h"

#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "formats/requirements/pep440.h"

#define DIGITS "0123456789"

/* The text inside the quotes that come after `skipped` others. */
static const char *quoted(const char *message, size_t skipped)
{
    string_list parts = text_split(message, "'");
    return parts.count > 2 * skipped + 2 ? parts.items[2 * skipped + 1] : NULL;
}

/* These are the interpreter's own words, the same from Python 3.7 on. */
struct miss miss_parse(const char *message)
{
    if (text_starts_with(message, "No module named '"))
        return (struct miss){quoted(message, 0), NULL};
    if (text_matches(message, "cannot import name '*' from *'*'*"))
        return (struct miss){quoted(message, 1), quoted(message, 0)};
    if (text_matches(message, "module '*' has no attribute '*'*") ||
        text_matches(message, "partially initialized module '*' has no attribute '*'*"))
        return (struct miss){quoted(message, 0), quoted(text_after(message, " no attribute "), 0)};
    return (struct miss){0};
}

const char *miss_whole(struct miss miss)
{
    return miss.name ? text_format("%s.%s", miss.module, miss.name) : miss.module;
}

const char *miss_last(struct miss miss)
{
    string_list parts = text_split(miss_whole(miss), ".");
    return list_last(&parts);
}

/* With the comparison that comes before each, if any does. */
static string_list versions_in(const char *message)
{
    string_list versions = {0};
    for (const char *at = message; (at = strpbrk(at, DIGITS));) {
        const char *start = at, *relation = at - (at > message && at[-1] == ' ');
        while (relation > message && strchr("<>=", relation[-1]))
            relation--;
        at += strspn(at, DIGITS ".abcdeoprstv");
        const char *version = text_slice(start, (size_t)(at - start) - (at[-1] == '.'));
        if (strchr(version, '.'))
            list_push(&versions,
                      text_format("%s%s", text_slice(relation, strspn(relation, "<>=")), version));
    }
    return versions;
}

bool message_has_version(const char *message, const char *version)
{
    string_list versions = versions_in(message);
    list_each (each, &versions)
        if (text_equal(each + strspn(each, "<>="), pep440_public(version)))
            return true;
    return false;
}

const char *message_range(const char *message, const char *found)
{
    string_list versions = versions_in(message), clauses = {0};
    list_each (each, &versions)
        if (*each == '<' || *each == '>' ||
            (text_starts_with(each, "==") && pep440_allows(each, found) == FIT_NO))
            strings_push_unique(&clauses, each);
    const char *range = text_join(&clauses, ",");
    return pep440_allows(range, found) == FIT_NO ? range : NULL;
}

const char *frames_caller(const python_frame_list *frames)
{
    const char *file = NULL;
    list_each (frame, frames)
        if (!text_equal(frame->function, "__getattr__"))
            file = frame->file;
    return file;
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
    raised->miss = miss_parse(raised->message);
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
