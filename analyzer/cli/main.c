#include <stdio.h>

#include "base/text.h"
#include "cli/commands.h"
#include "launch/tool_runner.h"

int main(int argc, char **argv)
{
    tool_runner_restore_path();
    for (const struct command *const *command = named_commands; *command && argc > 1; command++) {
        if (!text_equal(argv[1], (*command)->name))
            continue;
        int status = (*command)->run(argc - 1, argv + 1);
        if (fflush(stdout) != 0 || ferror(stdout))
            die_errno("cannot write the output");
        return status;
    }
    return run_command.run(argc, argv);
}
