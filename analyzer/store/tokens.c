#include "store/tokens.h"

#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "os/disk.h"

/* A shorter value is a switch, and would match by chance. */
enum {
    SHORTEST_TOKEN = 8
};

/* HF_TOKEN, WANDB_API_KEY, AWS_SECRET_ACCESS_KEY and SLURM_JWT, but not TOKENIZER_NAME. */
static const char secret_names[] = "*TOKEN *TOKEN_* *SECRET* *PASSWORD* *PASSWD* *PASSPHRASE* "
                                   "*CREDENTIAL* *_KEY *_KEY_ID *APIKEY *_AUTH *_PAT *_JWT";

static int longest_first(const void *left, const void *right)
{
    size_t left_length = strlen(((const struct variable *)left)->value);
    size_t right_length = strlen(((const struct variable *)right)->value);
    return (left_length < right_length) - (left_length > right_length);
}

/* A path names the file that holds a secret. One token may be part of another. */
static variable_list tokens_among(const string_list *entries)
{
    variable_list tokens = {0};
    list_each (entry, entries) {
        const char *name = text_before(entry, "="), *value = text_after(entry, "=");
        if (!text_matches_any(name, secret_names) || strlen(value) < SHORTEST_TOKEN ||
            disk_exists(value))
            continue;
        struct variable *token = NEW(struct variable);
        *token = (struct variable){text_format("$%s", name), value};
        list_push(&tokens, token);
    }
    list_sort(&tokens, longest_first);
    return tokens;
}

static void hide_in_text(const variable_list *tokens, const char **text)
{
    list_each (token, tokens)
        *text = text_replace(*text, token->value, token->name);
}

static void hide_in_list(const variable_list *tokens, string_list *list)
{
    for (size_t index = 0; index < list->count; index++)
        hide_in_text(tokens, &list->items[index]);
}

void tokens_hide(struct trace *trace, string_list entries)
{
    variable_list tokens = tokens_among(&entries);
    hide_in_list(&tokens, &trace->run.command);
    list_each (process, &trace->processes)
        hide_in_list(&tokens, &process->arguments);
    list_each (python, &trace->pythons) {
        if (!python->exception)
            continue;
        hide_in_text(&tokens, &python->exception->message);
        list_each (cause, &python->exception->causes)
            hide_in_text(&tokens, &cause->message);
    }
}
