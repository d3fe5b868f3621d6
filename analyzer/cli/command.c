#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "cli/help.h"

enum {
    OPTION_FORMAT = 256,
    OPTION_JSON,
    OPTION_REDACT,
    OPTION_VERSION,
};

static const struct option shared_options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"json", no_argument, NULL, OPTION_JSON},
    {"redact", no_argument, NULL, OPTION_REDACT},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
};

static const char *const format_names[] = {
    [FORMAT_TEXT] = "text",
    [FORMAT_JSON] = "json",
    [FORMAT_MARKDOWN] = "markdown",
    [FORMAT_HTML] = "html",
};

void command_misused(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *mistake = text_vformat(format, arguments);
    va_end(arguments);
    die("%s%s See `%s --help`.", mistake, text_ends_with(mistake, "?") ? "" : ".",
        help_invocation(command));
}

static const struct option *all_options(const struct command *command)
{
    size_t own_count = 0;
    while (command->options && command->options[own_count].name)
        own_count++;
    struct option *all = pool_alloc_array(ARRAY_COUNT(shared_options) + own_count + 1, sizeof *all);
    memcpy(all, shared_options, sizeof shared_options);
    for (size_t index = 0; index < own_count; index++)
        all[ARRAY_COUNT(shared_options) + index] = command->options[index];
    return all;
}

static const char *suggestion(const char *typed, const string_list *candidates)
{
    const char *nearest = text_nearest(typed, candidates);
    return nearest ? text_format(". Did you mean %s?", nearest) : "";
}

static enum output_format parse_format(const struct command *command, const char *typed)
{
    string_list names = {0};
    array_each (name, format_names) {
        if (text_equal(*name, typed))
            return (enum output_format)(name - format_names);
        list_push(&names, *name);
    }
    command_misused(command, "unknown format '%s': the formats are %s%s", typed,
                    text_join(&names, ", "), suggestion(typed, &names));
}

/* Abbreviations are refused: one that works today would break when an option is added. */
static void require_whole_name(const struct command *command, const struct option *options,
                               const char *word)
{
    const char *typed = text_or(text_before(word, "="), word), *completed = NULL;
    string_list names = {0};
    for (; options->name; options++) {
        list_push(&names, text_format("--%s", options->name));
        if (text_starts_with(list_last(&names), typed))
            completed = list_last(&names);
    }
    if (!strings_contain(&names, typed))
        command_misused(command, "unknown option %s%s", typed,
                        suggestion(text_or(completed, typed), &names));
}

/* The word that getopt has just taken a long option from, or NULL after a short one. */
static const char *long_option_word(char **argv, int code, int option_index)
{
    bool value_is_next_word = option_index >= 0 && optarg == argv[optind - 1];
    const char *word = argv[optind - 1 - value_is_next_word];
    bool failed = code == '?' || code == ':';
    return option_index >= 0 || (failed && text_starts_with(word, "--")) ? word : NULL;
}

static int next_option(const struct command *command, int argc, char **argv)
{
    const struct option *options = all_options(command);
    /* What follows a traced program's name is the program's own. */
    const char *letters =
        text_format("%s:hv%s", command->name ? "" : "+", text_or(command->short_options, ""));
    int option_index = -1;
    int code = getopt_long(argc, argv, letters, options, &option_index);
    const char *word = code == -1 ? NULL : long_option_word(argv, code, option_index);
    if (word)
        require_whole_name(command, options, word);
    if (code == ':')
        command_misused(command, "%s needs a value", word ? word : text_format("-%c", optopt));
    if (code == '?' && word)
        command_misused(command, "%s takes no value", text_or(text_before(word, "="), word));
    if (code == '?')
        command_misused(command, "unknown option -%c", optopt);
    return code;
}

int command_next_option(const struct command *command, int argc, char **argv,
                        struct output_options *output)
{
    for (;;) {
        int code = next_option(command, argc, argv);
        switch (code) {
        case OPTION_FORMAT:
            output->format = parse_format(command, optarg);
            break;
        case OPTION_JSON:
            output->format = FORMAT_JSON;
            break;
        case OPTION_REDACT:
            output->redact = true;
            break;
        case 'v':
            output->verbose = true;
            break;
        case 'h':
            help_print(command, stdout);
            exit(EXIT_SUCCESS);
        case OPTION_VERSION:
            puts("cudatrace " CUDATRACE_VERSION);
            exit(EXIT_SUCCESS);
        default:
            return code;
        }
    }
}
