#include "output/secrets.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/credentials.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "trace/texts.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

enum {
    LONGEST_OPTION_NAME = 32,
    SHORTEST_KEY = 7,
    SHORTEST_ITEM = 4,
    SHORTEST_FRAGMENT = 8,
};

/* Words of the report itself, and folders that every Linux has. */
static const char common_words[] =
    "cuda cudart cublas cudnn nccl cpu gpu nvidia driver conda pip uv system python bin lib lib64 "
    "usr local opt site-packages LD_LIBRARY_PATH LD_PRELOAD libraries extension inferred observed "
    "predicted complete incomplete required";

/* GPU architectures, as compilers are given them. */
static const char common_patterns[] = "sm_[0-9][0-9] sm_[0-9][0-9][0-9af] sm_1[0-9][0-9][af] "
                                      "compute_[0-9][0-9] compute_[0-9][0-9][0-9af]";

size_t secrets_option_length(const char *argument)
{
    if (argument[0] != '-')
        return 0;
    if (argument[1] != '-')
        return isalpha((unsigned char)argument[1]) ? 2 : 0;
    size_t length = strspn(argument, LOWER "-_.");
    /* A name may end in a number, as --fp16 does. A key that starts with dashes is no name. */
    size_t digits = strspn(argument + length, DIGITS);
    length += digits <= 2 ? digits : 0;
    if (length > LONGEST_OPTION_NAME || (argument[length] && argument[length] != '='))
        return 0;
    return length + (argument[length] == '=');
}

struct collection {
    string_list values;
    struct map seen;
};

static bool add_value(struct collection *found, const char *value)
{
    if (text_is_empty(value) || !map_add(&found->seen, value))
        return false;
    list_push(&found->values, value);
    return true;
}

static bool looks_like_key(const char *word)
{
    bool has_digit = strpbrk(word, DIGITS), has_lower = strpbrk(word, LOWER);
    bool is_mixed = has_digit && (has_lower || strpbrk(word, UPPER));
    return strlen(word) >= SHORTEST_KEY && is_mixed;
}

/* A path is echoed without its "./", or as its last name alone. */
static void add_path_forms(struct collection *found, const char *value)
{
    if (!strchr(value, '/'))
        return;
    const char *path = path_normalize(value);
    while (text_starts_with(path, "../"))
        path += strlen("../");
    add_value(found, path);
    add_value(found, path_name(path));
}

/* RFC 3986's encoding. Some programs leave slashes as they are, so `kept` can name more. */
static const char *percent_encoded(const char *value, const char *kept)
{
    struct buffer result = {0};
    for (; *value; value++) {
        if (strchr(LOWER UPPER DIGITS "-._~", *value) || strchr(kept, *value))
            buffer_add_char(&result, *value);
        else
            buffer_format(&result, "%%%02X", (unsigned char)*value);
    }
    return buffer_text(&result);
}

/* As a suggested command, a terminal, Python's repr and a URL would spell it. */
static void add_spellings(struct collection *found, const char *value)
{
    add_value(found, text_replace(value, "'", "'\\''"));
    add_value(found, escape_for_terminal(value));
    add_value(found, text_replace(value, "\\", "\\\\"));
    add_value(found, percent_encoded(value, ""));
    add_value(found, percent_encoded(value, "/"));
}

/* A password need not look like a key, so its place tells: in a URL's user:password@, at the end
 * of a header, or in a list such as user:password. */
static const char *credentials_in(const char *value)
{
    if (text_contains(value, "://"))
        return text_before(text_after(value, "://"), "@");
    if (text_starts_with(value + strspn(value, LOWER UPPER "-"), ": "))
        return strrchr(value, ' ') + 1;
    return strpbrk(value, " \t\n") ? NULL : text_or(text_after(value, "="), value);
}

static void add_with_pieces(struct collection *found, const char *value)
{
    if (!add_value(found, value))
        return;
    add_spellings(found, value);
    add_path_forms(found, value);
    string_list items = text_words(credentials_in(value), ":,");
    list_each (item, &items)
        if (strlen(item) >= SHORTEST_ITEM && *item != '-')
            add_value(found, item);

    string_list lines = text_lines(value);
    list_each (line, &lines)
        add_value(found, text_trim(line));
    string_list quoted = text_split(value, "'\"");
    for (size_t index = 1; index + 1 < quoted.count; index += 2)
        add_with_pieces(found, quoted.items[index]);
    string_list words = text_words(value, " \t\r\n'\"`,;&?()[]{}<>|");
    list_each (word, &words) {
        add_value(found, text_after(word, "="));
        if (text_equal(word_index ? words.items[word_index - 1] : NULL, "Bearer"))
            add_value(found, word);
        string_list parts = text_words(word, text_contains(word, "://") ? "=:@/" : "=:@");
        list_each (part, &parts)
            if (looks_like_key(part))
                add_value(found, part);
    }
}

static void add_arguments(struct collection *found, const string_list *command)
{
    for (size_t index = 1; index < command->count; index++) {
        const char *argument = command->items[index];
        add_with_pieces(found, argument + secrets_option_length(argument));
    }
}

/* A program may echo only the start or the end of a key, or change its case. */
static void add_fragments(struct collection *found, const string_list *sayings)
{
    struct buffer keys = {0};
    list_each (value, &found->values)
        if (!strpbrk(value, " \t\n/%"))
            buffer_format(&keys, "%s\n", value);
    list_each (message, sayings) {
        string_list words = text_words(message, " \t\r\n'\"`.,:;*&?=/()[]{}<>|");
        list_each (word, &words)
            if (strlen(word) >= SHORTEST_FRAGMENT && strcasestr(buffer_text(&keys), word))
                add_value(found, word);
    }
}

/* Arguments are secrets already, and these others are written by packagers or by cudatrace. */
static const char *add_saying(void *found, const char *section, const char *text)
{
    if (strpbrk(text, " \n'\"") && !text_matches_any(section, "run processes packages gaps"))
        add_value(found, text);
    return text;
}

string_list secrets_sayings(const struct trace *trace)
{
    struct collection found = {0};
    trace_edit_texts((struct trace *)trace, add_saying, &found);
    /* A message of one word cannot be told from a name in any other way. */
    list_each (python, &trace->pythons) {
        add_value(&found, python->exception ? python->exception->message : NULL);
        list_each (shown, &python->shown)
            add_value(&found, shown->message);
    }
    return found.values;
}

string_list secrets_in_trace(const struct trace *trace, const string_list *sayings)
{
    struct collection found = {0};
    /* The probe is ours, and its source is full of the report's own words. */
    if (trace->run.kind != RUN_DOCTOR) {
        add_arguments(&found, &trace->run.command);
        list_each (process, &trace->processes)
            add_arguments(&found, &process->arguments);
    }
    string_list credentials = {0};
    list_each (saying, sayings)
        credentials_mask(saying, "", &credentials);
    list_each (credential, &credentials)
        add_value(&found, credential);
    add_fragments(&found, sayings);
    return found.values;
}

static void add_words(struct map *words, const char *text, const char *separators)
{
    string_list parts = text_words(text, separators);
    list_each (part, &parts)
        map_add(words, part);
}

static void add_whole(struct map *words, const char *text)
{
    if (text)
        map_add(words, text);
}

struct map secrets_public_words(const struct trace *trace)
{
    struct map words = {0};
    add_words(&words, common_words, " ");
    list_each (package, &trace->packages) {
        add_whole(&words, package->name);
        add_whole(&words, package->version);
    }
    list_each (framework, &trace->frameworks)
        add_whole(&words, framework->name);
    list_each (python, &trace->pythons) {
        add_whole(&words, python->executable);
        add_whole(&words, path_name(python->executable));
    }
    list_each (file, &trace->files) {
        const struct package *package = trace_package(trace, file->package);
        if (!package && !file->component)
            continue;
        add_whole(&words, file->component);
        add_whole(&words, text_after(library_stem(file->path), "lib"));
        add_whole(&words, file->soname);
        add_whole(&words, path_name(file->path));
        add_words(&words, package ? path_relative(file->path, package->root) : NULL, "/");
    }
    return words;
}

bool secrets_is_public(const struct map *public_words, const char *word)
{
    if (map_has(public_words, word) || text_matches_any(word, common_patterns))
        return true;
    /* The soname of a CUDA library that was asked for and not found. */
    const char *family = library_family(word);
    const char *start = family ? text_format("lib%s.so", family) : NULL;
    const char *version = start && text_starts_with(word, start) ? word + strlen(start) : NULL;
    return version && !version[strspn(version, DIGITS ".")];
}
