#include "views/wording.h"

#include <inttypes.h>
#include <string.h>

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "knowledge/components.h"
#include "output/redact.h"
#include "views/libraries.h"
#include "words/phrases.h"

enum {
    MOST_NAMED_MODELS = 3
};

static const char *const state_words[] = {
    [FILE_PRESENT] = NULL,
    [FILE_DELETED] = "deleted since it loaded",
    [FILE_REPLACED] = "replaced since it loaded",
    [FILE_UNREADABLE] = "cannot be read",
};

const char *wording_state(const struct file *file)
{
    return state_words[file->state];
}

const char *wording_failure(const struct load *load)
{
    if (load->error)
        return load->error;
    if (load_error(load))
        return text_format("%s (inferred)", load_error(load));
    return load->path ? "a file was found, but it did not load" : "no such file was found";
}

const char *wording_gpus(const gpu_list *gpus)
{
    string_list all = {0}, models = {0}, counted = {0};
    list_each (gpu, gpus) {
        const char *name = text_or(gpu->name, "a GPU");
        list_push(&all, gpu->arch ? text_format("%s (%s)", name, gpu->arch) : name);
        strings_push_unique(&models, list_last(&all));
    }
    list_each (model, &models) {
        size_t count = 0;
        list_each (one, &all)
            count += text_equal(one, model);
        list_push(&counted, count > 1 ? text_format("%zu x %s", count, model) : model);
    }
    return phrase_list(&counted, MOST_NAMED_MODELS);
}

/* libiberty's, whose header clashes with <string.h>. glibc has an equal only from 2.32. */
const char *strsigno(int signal);

const char *wording_exit(const struct run *run)
{
    if (run->exit_signal.known) {
        const char *name = strsigno((int)run->exit_signal.value);
        return text_starts_with(name, "SIG")
                   ? text_format("killed by %s", name)
                   : text_format("killed by signal %" PRId64, run->exit_signal.value);
    }
    return run->exit_code.known ? text_format("exit status %" PRId64, run->exit_code.value) : NULL;
}

const char *wording_command(const string_list *command)
{
    string_list words = {0};
    list_each (word, command)
        list_push(&words, text_ends_with(word, REDACTED) ? word : escape_for_shell(word));
    return text_join(&words, " ");
}
