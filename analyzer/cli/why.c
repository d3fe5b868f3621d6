#include <stdlib.h>

#include "cli/commands.h"
#include "store/store.h"
#include "views/libraries.h"
#include "views/why.h"

static int run_why(int argc, char **argv)
{
    struct output_options options = {0};
    command_next_option(&why_command, argc, argv, &options);
    if (optind == argc || !*argv[optind])
        command_misused(&why_command, "name a library, such as cudnn or libcudart.so.12");
    if (argc - optind > 2)
        command_misused(&why_command, "why takes one library and at most one trace");
    const char *name = argv[optind];
    const struct trace *trace = store_open_one(argv[optind + 1]);
    struct output *output = output_open(&options, stdout);
    output_protect(output, trace);

    if (!why_has_answer(trace, name)) {
        const char *nearest = libraries_suggest(trace, name);
        if (nearest)
            die("no library of this run is called %s. Did you mean %s?", name,
                output_redacted(output, nearest));
        die("no library of this run is called %s. `cudatrace report -v` lists them all.", name);
    }
    why_print(trace, name, output);
    return EXIT_SUCCESS;
}

const struct command why_command = {
    .name = "why",
    .synopsis = "[OPTION]... NAME [TRACE]",
    .summary = "Explains one library: who asked, where ld.so looked, and what won.",
    .examples = "  cudatrace why cudnn\n"
                "  cudatrace why libstdc++.so.6 run.trace\n"
                "  cudatrace why torchvision/_C.so\n",
    .run = run_why,
};
