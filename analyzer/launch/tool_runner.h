#pragma once

/* uvx puts the folder of the tool that it runs first on PATH. The python there is the tool's, with
 * none of the user's packages, so this takes the folder off again. */
void tool_runner_restore_path(void);
