/* A command of the program, and the parsing of its options. */
#pragma once

#include <getopt.h>

#include "base/error.h"
#include "output/output.h"

struct command {
    const char *name;
    const char *synopsis; /* what follows the name */
    const char *summary;  /* one short line */
    const char *options_help;
    const char *examples;
    const struct option *options; /* its own, ended by a zeroed one; may be NULL */
    const char *short_options;    /* as getopt takes them; may be NULL */
    int (*run)(int argc, char **argv);
};

/* A command's options that have no letter take their values from here up. */
enum {
    OPTION_FIRST_OWN = 300
};

/* As getopt_long, with `optarg` and `optind`: the next of the command's own options, or -1.
 * Deals with the output options, --help and every mistake itself. */
int command_next_option(const struct command *command, int argc, char **argv,
                        struct output_options *output);

/* Says what is wrong and where the help is, and exits. */
PRINTF_LIKE(2)
_Noreturn void command_misused(const struct command *command, const char *format, ...);
