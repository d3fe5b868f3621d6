#include "cli/help.h"

#include "base/text.h"
#include "cli/commands.h"

static const char output_options_help[] =
    "  --format FORMAT     text (the default), json, markdown or html\n"
    "  --json              the same as --format json\n"
    "  -v, --verbose       show everything, not one screen\n"
    "  --redact            leave out user, host, home and the command's arguments\n"
    "  -h, --help          show this help\n"
    "  --version           show the version\n";

const char *help_invocation(const struct command *command)
{
    return command->name ? text_format("cudatrace %s", command->name) : "cudatrace";
}

void help_print(const struct command *command, FILE *stream)
{
    fprintf(stream, "Usage: %s %s\n\n%s\n", help_invocation(command), command->synopsis,
            command->summary);
    if (!command->name) {
        fputs("\nOther commands (each has its own --help):\n", stream);
        for (const struct command *const *other = named_commands; *other; other++)
            fprintf(stream, "  %-9s %s\n", (*other)->name, (*other)->summary);
    }
    fprintf(stream, "\nOptions:\n%s%s\nExamples:\n%s", text_or(command->options_help, ""),
            output_options_help, command->examples);
}
