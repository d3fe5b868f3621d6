#include "output/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/text.h"

enum {
    NARROWEST = 20,
    USUAL_WIDTH = 80,
};

/* The large blocks of wide characters in Unicode's EastAsianWidth.txt. */
static const struct {
    uint32_t first, last;
} wide_ranges[] = {
    {0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},
    {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD},
};

static const char *const tone_codes[] = {
    [TONE_PLAIN] = "",      [TONE_QUIET] = ";2", [TONE_GOOD] = ";32",
    [TONE_WARNING] = ";33", [TONE_BAD] = ";31",
};

static size_t stream_width(int descriptor)
{
    int64_t columns;
    if (text_to_integer(getenv("COLUMNS"), &columns) && columns > 0)
        return (size_t)columns;
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return SIZE_MAX;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

struct terminal terminal_of(FILE *stream)
{
    int descriptor = fileno(stream);
    size_t width = stream_width(descriptor);
    bool refused = !text_is_empty(getenv("NO_COLOR")) || text_equal(getenv("TERM"), "dumb");
    return (struct terminal){MAX(width, NARROWEST), isatty(descriptor) && !refused};
}

size_t terminal_width_of(const char *text)
{
    size_t width = 0;
    while (*text) {
        if (*text == '\033' && strchr(text, 'm')) {
            text = strchr(text, 'm') + 1;
            continue;
        }
        uint32_t code_point;
        size_t length = utf8_decode(text, &code_point);
        text += MAX(length, 1);
        width++;
        array_each (range, wide_ranges)
            width += code_point >= range->first && code_point <= range->last;
    }
    return width;
}

const char *terminal_pad(const char *text, size_t width)
{
    size_t used = terminal_width_of(text);
    return text_format("%s%*s", text, used < width ? (int)(width - used) : 0, "");
}

const char *terminal_paint(const struct terminal *terminal, const char *text, enum tone tone,
                           bool bold)
{
    if (!terminal->colour || !*text || (tone == TONE_PLAIN && !bold))
        return text;
    return text_format("\033[%d%sm%s\033[0m", bold, tone_codes[tone], text);
}

/* In "/data/my envs/lib", a path goes on after a space: the next word has a slash inside it. */
static bool continues_path(const char *word, const char *next)
{
    return strchr(word, '/') && !strchr(",:;.)", word[strlen(word) - 1]) && strchr(next, '/') &&
           !strchr("/~(", *next);
}

static string_list unbreakable_pieces(const char *text)
{
    string_list words = text_words(text, " "), pieces = {0};
    list_each (word, &words) {
        const char *last = list_last(&pieces);
        if (last && continues_path(last, word))
            pieces.items[pieces.count - 1] = text_format("%s %s", last, word);
        else
            list_push(&pieces, word);
    }
    return pieces;
}

string_list terminal_wrap(const struct terminal *terminal, const char *text, size_t margin)
{
    string_list lines = {0};
    if (margin + terminal_width_of(text) <= terminal->width) {
        list_push(&lines, text);
        return lines;
    }
    string_list pieces = unbreakable_pieces(text);
    list_each (piece, &pieces) {
        const char *longer = lines.count ? text_format("%s %s", list_last(&lines), piece) : NULL;
        if (longer && margin + terminal_width_of(longer) <= terminal->width)
            lines.items[lines.count - 1] = longer;
        else
            list_push(&lines, piece);
    }
    return lines;
}
