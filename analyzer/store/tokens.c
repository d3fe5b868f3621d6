#include "store/tokens.h"

#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"
#include "base/credentials.h"
#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"
#include "trace/texts.h"

/* A shorter value is a switch, and would match by chance. */
enum {
    SHORTEST_TOKEN = 8
};

/* The hash is a polynomial, so that it can roll along a text. */
#define HASH_BASE UINT64_C(0x9E3779B97F4A7C15)

struct token {
    const char *name;
    int64_t length;
    int64_t hash;
    uint64_t leading_weight;
};
typedef LIST(struct token) token_list;

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = hash * HASH_BASE + (unsigned char)*text;
    return hash;
}

/* A path names the file that holds a secret. A value may have kept the line end of a .env file. */
const char *tokens_fingerprint(string_list entries)
{
    struct buffer lines = {0};
    list_each (entry, &entries) {
        const char *name = text_before(entry, "="), *value = text_trim(text_after(entry, "="));
        if (credentials_is_variable(name) && strlen(value) >= SHORTEST_TOKEN &&
            !(strchr(value, '/') && disk_exists(value)))
            buffer_format(&lines, "%s %zu %" PRId64 "\n", name, strlen(value),
                          (int64_t)hash_of(value));
    }
    return buffer_text(&lines);
}

static int longest_first(const void *left, const void *right)
{
    int64_t left_length = ((const struct token *)left)->length;
    int64_t right_length = ((const struct token *)right)->length;
    return (left_length < right_length) - (left_length > right_length);
}

/* CACHE_KEY=torchvision is no secret, and the report needs the word. */
static bool names_a_package(const struct trace *trace, const struct token *token)
{
    list_each (package, &trace->packages)
        if (hash_of(text_or(package->name, "")) == (uint64_t)token->hash ||
            hash_of(text_or(package->version, "")) == (uint64_t)token->hash)
            return true;
    return false;
}

/* One token may be part of another. */
static token_list parse_tokens(const struct trace *trace, const char *fingerprints)
{
    token_list tokens = {0};
    string_list lines = text_lines(fingerprints);
    list_each (line, &lines) {
        string_list words = text_words(line, " ");
        struct token *token = NEW(struct token);
        if (words.count != 3 || !text_to_integer(words.items[1], &token->length) ||
            !text_to_integer(words.items[2], &token->hash) || names_a_package(trace, token))
            continue;
        token->name = text_format("$%s", words.items[0]);
        token->leading_weight = 1;
        for (int64_t place = 0; place < token->length; place++)
            token->leading_weight *= HASH_BASE;
        list_push(&tokens, token);
    }
    list_sort(&tokens, longest_first);
    return tokens;
}

static const char *hide_token(const struct token *token, const char *text)
{
    uint64_t hash = 0;
    for (int64_t end = 0; text[end]; end++) {
        int64_t start = end + 1 - token->length;
        hash = hash * HASH_BASE + (unsigned char)text[end];
        if (start > 0)
            hash -= token->leading_weight * (unsigned char)text[start - 1];
        if (start >= 0 && hash == (uint64_t)token->hash)
            return text_replace(text, text_slice(text + start, (size_t)token->length), token->name);
    }
    return text;
}

static const char *hide_tokens(void *tokens, const char *section, const char *text)
{
    (void)section;
    list_each (token, (const token_list *)tokens)
        text = hide_token(token, text);
    return text;
}

void tokens_hide(struct trace *trace, const char *fingerprints)
{
    token_list tokens = parse_tokens(trace, fingerprints);
    if (!tokens.count)
        return;
    trace_edit_texts(trace, hide_tokens, &tokens);
    trace_index(trace);
}
