/* A key can be replaced wherever it occurs, but "1" or "train" occurs all over a report by chance.
 * So each secret has a reach, which is the wider the less likely a chance match is. */
#include "output/redact.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/credentials.h"
#include "base/pool.h"
#include "base/text.h"
#include "output/secrets.h"

enum reach {
    REACH_ECHO,     /* a whole word, in a path, in quotes, or in what the program said */
    REACH_WORD,     /* a whole word, anywhere */
    REACH_ANYWHERE, /* inside other words too */
};

enum {
    SHORTEST_DISTINCT = 6,
    SHORTEST_RARE_WORD = 8,
    INDEX_LENGTH = 6,
};

struct secret {
    const char *text;
    size_t length;
    const char *replacement;
    enum reach reach;
    struct secret *next; /* with the same first INDEX_LENGTH bytes */
};

struct redaction {
    struct pool *pool;
    struct map by_start;
    struct map known;
    size_t host_count;
};

static void add_secret(struct redaction *redaction, const char *text, const char *replacement,
                       enum reach reach)
{
    if (text_is_empty(text) || map_has(&redaction->known, text))
        return;
    struct pool *callers_pool = pool_use(redaction->pool);
    const char *start = text_slice(text, INDEX_LENGTH);
    struct secret *secret = NEW(struct secret);
    *secret = (struct secret){text_copy(text), strlen(text), text_copy(replacement), reach,
                              map_get(&redaction->by_start, start)};
    map_add(&redaction->known, secret->text);
    map_put(&redaction->by_start, start, secret);
    pool_use(callers_pool);
}

static void add_home(struct redaction *redaction, const char *home)
{
    if (home && strlen(home) > 1)
        add_secret(redaction, text_slice(home, strlen(home) - text_ends_with(home, "/")), "~",
                   REACH_WORD);
}

static void add_identity(struct redaction *redaction, const char *user, const char *host,
                         const char *home, const struct map *public_words)
{
    add_home(redaction, home);
    if (!map_has(public_words, user))
        add_secret(redaction, user, "<user>", text_equal(user, "root") ? REACH_ECHO : REACH_WORD);
    if (text_is_empty(host) || map_has(&redaction->known, host))
        return;
    /* Numbered, so that a report on many hosts still tells them apart. */
    const char *alias = text_format("<host%zu>", ++redaction->host_count);
    enum reach reach = map_has(public_words, host) ? REACH_ECHO : REACH_WORD;
    add_secret(redaction, host, alias, reach);
    if (!isdigit((unsigned char)*host))
        add_secret(redaction, text_before(host, "."), alias, reach);
}

struct redaction *redaction_create(void)
{
    struct redaction *redaction = NEW(struct redaction);
    redaction->pool = pool_current();
    struct map public_words = secrets_public_words(&(struct trace){0});
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    add_identity(redaction, text_or(getenv("USER"), getenv("LOGNAME")), host, getenv("HOME"),
                 &public_words);
    return redaction;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || (unsigned char)character >= 0x80;
}

/* "12" is no word of "12.4", and "/home/al" none of "/home/al-x" or "/mnt/home/al". */
static bool is_whole_word(const char *text, const char *at, const struct secret *secret)
{
    const char *end = at + secret->length;
    if ((at > text && is_word_character(at[-1]) && *at != '/') || is_word_character(*end))
        return false;
    if (*at == '/')
        return *end != '-' && *end != '_';
    bool follows_dot = at > text && at[-1] == '.';
    bool precedes_part = *end == '.' && isdigit((unsigned char)end[1]);
    return !isdigit((unsigned char)*at) || !(follows_dot || precedes_part);
}

static bool is_quoted_or_in_path(const char *text, const char *at, const struct secret *secret)
{
    const char *end = at + secret->length;
    if (at > text && strchr("'\"", at[-1]) && *end == at[-1])
        return true;
    bool is_number = isdigit((unsigned char)*at);
    if (is_number)
        return at > text && at[-1] == '/' && (!*end || strchr("/ ", *end));
    while (at > text && at[-1] != ' ' && at[-1] != '/')
        at--;
    return at > text && at[-1] == '/';
}

static bool secret_is_at(const struct secret *secret, const char *text, const char *at,
                         bool from_program)
{
    if (strncmp(at, secret->text, secret->length) != 0)
        return false;
    if (secret->reach == REACH_ANYWHERE)
        return true;
    return is_whole_word(text, at, secret) &&
           (secret->reach == REACH_WORD || from_program || is_quoted_or_in_path(text, at, secret));
}

static const struct secret *longest_secret_at(const struct redaction *redaction, const char *text,
                                              const char *at, bool from_program)
{
    const struct secret *longest = NULL;
    char start[INDEX_LENGTH + 1] = "";
    for (size_t index = 0; index < INDEX_LENGTH && at[index]; index++) {
        start[index] = at[index];
        const struct secret *secret = map_get(&redaction->by_start, start);
        for (; secret; secret = secret->next)
            if ((!longest || secret->length > longest->length) &&
                secret_is_at(secret, text, at, from_program))
                longest = secret;
    }
    return longest;
}

static const char *replace_secrets(const struct redaction *redaction, const char *text,
                                   bool from_program)
{
    struct buffer result = {0};
    for (const char *at = text; *at;) {
        const struct secret *secret = longest_secret_at(redaction, text, at, from_program);
        if (secret) {
            buffer_add(&result, secret->replacement);
            at += secret->length;
        } else {
            buffer_add_char(&result, *at++);
        }
    }
    return buffer_text(&result);
}

const char *redaction_apply(const struct redaction *redaction, const char *text)
{
    return credentials_mask(replace_secrets(redaction, text, false), REDACTED, &(string_list){0});
}

static enum reach reach_of_value(const char *value)
{
    size_t length = strlen(value);
    bool is_word = !value[strspn(value, "abcdefghijklmnopqrstuvwxyz")];
    bool is_number = !value[strspn(value, "0123456789.")];
    if (length < (is_word ? SHORTEST_RARE_WORD : SHORTEST_DISTINCT))
        return REACH_ECHO;
    if (is_number)
        return strchr(value, '.') ? REACH_ECHO : REACH_WORD;
    return REACH_ANYWHERE;
}

static void add_phrase(struct redaction *redaction, const char *phrase)
{
    const char *masked = replace_secrets(redaction, phrase, true);
    if (!text_equal(masked, replace_secrets(redaction, phrase, false)))
        add_secret(redaction, phrase, masked, REACH_WORD);
}

/* What the program said turns up inside findings, whole or in part. So a short value in it is
 * known by its line, and by the word next to it. */
static void add_program_text(struct redaction *redaction, const char *text)
{
    string_list lines = text_lines(text);
    list_each (line, &lines) {
        string_list words = text_words(line, " ");
        for (size_t index = 1; index < words.count; index++)
            add_phrase(redaction, text_format("%s %s", words.items[index - 1], words.items[index]));
        add_phrase(redaction, line);
    }
}

void redaction_learn(struct redaction *redaction, const struct trace *trace)
{
    struct map public_words = secrets_public_words(trace);
    add_identity(redaction, trace->run.user, trace->run.host, trace->run.home, &public_words);
    add_home(redaction, trace->run.real_home);
    struct map requests = {0};
    list_each (load, &trace->loads)
        if (load->name)
            map_add(&requests, load->name);
    string_list sayings = secrets_sayings(trace), values = secrets_in_trace(trace, &sayings);
    list_each (value, &values) {
        bool says_something = false;
        for (const char *at = value; *at; at++)
            says_something |= is_word_character(*at);
        if (says_something && !secrets_is_public(&public_words, value))
            add_secret(
                redaction, value, REDACTED,
                MAX(reach_of_value(value), map_has(&requests, value) ? REACH_WORD : REACH_ECHO));
    }
    list_each (saying, &sayings)
        add_program_text(redaction, saying);
}

string_list redaction_command(const struct redaction *redaction, const string_list *command)
{
    if (!redaction)
        return *command;
    string_list shown = {0};
    list_each (word, command) {
        size_t kept = word_index == 0 ? strlen(word) : secrets_option_length(word);
        list_push(&shown, text_format("%s%s", text_slice(word, kept), word[kept] ? REDACTED : ""));
    }
    return shown;
}
