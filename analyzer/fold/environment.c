#include "fold/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pool.h"
#include "base/text.h"
#include "preload/record.h"
#include "preload/tunables.h"
#include "preload/variables.h"

/* Enough for jemalloc, and little enough for the smallest thread: see preload/loader/static_tls.h.
 */
#define STATIC_TLS_SETTING STATIC_TLS_OWN_SETTING "00001000"
/* AddressSanitizer otherwise refuses to start behind a preload. */
#define LINK_ORDER_SETTING "verify_asan_link_order=0"

/* The innermost launcher first: torchrun runs inside mpirun, which runs inside srun. */
static const char *const rank_names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                         "SLURM_PROCID"};

static bool is_recorded(const char *name)
{
    array_each (recorded, recorded_variables)
        if (text_equal(*recorded, name))
            return true;
    return false;
}

/* NULL when nothing else is left. */
static const char *without_additions(const char *value)
{
    string_list parts = text_split(value, ":"), kept = {0};
    list_each (part, &parts) {
        const char *first_word = text_or(text_before(part, " "), part);
        if (text_equal(path_name(first_word), PRELOAD_FILE))
            part = text_after(part, " ");
        if (part && !text_starts_with(part, STATIC_TLS_OWN_SETTING))
            list_push(&kept, part);
    }
    return kept.count ? text_join(&kept, ":") : NULL;
}

variable_list environment_select(const string_list *entries)
{
    variable_list variables = {0};
    list_each (entry, entries) {
        const char *name = text_before(entry, "=");
        const char *value = is_recorded(name) ? without_additions(text_after(entry, "=")) : NULL;
        if (!value)
            continue;
        struct variable *variable = NEW(struct variable);
        *variable = (struct variable){name, value};
        list_push(&variables, variable);
    }
    return variables;
}

struct optional environment_rank(const variable_list *variables)
{
    int64_t rank;
    array_each (name, rank_names)
        if (text_to_integer(variables_get(variables, *name), &rank) && rank >= 0)
            return KNOWN(rank);
    return (struct optional){0};
}

static void set_entry(string_list *entries, const char *name, const char *value)
{
    const char *start = text_format("%s=", name), *assignment = text_format("%s%s", start, value);
    list_each (entry, entries) {
        if (text_starts_with(entry, start)) {
            entries->items[entry_index] = assignment;
            return;
        }
    }
    list_push(entries, assignment);
}

/* The addition goes first, so that in a list of settings the user's own has the last word. */
static void add_to_list(string_list *entries, const char *name, const char *addition)
{
    const char *existing = getenv(name);
    string_list parts = text_words(existing, ": ");
    if (!strings_contain(&parts, addition))
        set_entry(entries, name,
                  text_is_empty(existing) ? addition : text_format("%s:%s", addition, existing));
}

char **environment_for_tracing(const char *preload, const char *spool, bool audit)
{
    if (text_words(getenv(RECORDS_VARIABLE), ":").count >= RECORDS_FOLDERS_MAX)
        die("cudatrace is already running %d deep here, which is the limit", RECORDS_FOLDERS_MAX);
    string_list entries = strings_from_vector(environ);
    add_to_list(&entries, RECORDS_VARIABLE, spool);
    add_to_list(&entries, "LD_PRELOAD", preload);
    add_to_list(&entries, "ASAN_OPTIONS", LINK_ORDER_SETTING);
    if (audit) {
        add_to_list(&entries, "LD_AUDIT", preload);
        add_to_list(&entries, "GLIBC_TUNABLES", STATIC_TLS_SETTING);
    }
    list_push(&entries, NULL);
    return (char **)entries.items;
}
