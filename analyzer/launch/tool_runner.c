#include "launch/tool_runner.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"
#include "os/disk.h"
#include "os/proc.h"

/* An installed tool's has a receipt, and a passing one's is in uv's cache. */
static bool is_tool_environment(const char *prefix)
{
    return text_matches(path_name(path_parent(prefix)), "archive-v[0-9]*") ||
           disk_exists(path_join(prefix, "uv-receipt.toml"));
}

/* `uvx --with torch cudatrace python` asks for the tool's python. */
static bool holds_other_packages(const char *prefix)
{
    const char *lib = path_join(prefix, "lib");
    string_list pythons = disk_list(lib);
    list_each (python, &pythons) {
        string_list names = disk_list(text_format("%s/%s/site-packages", lib, python));
        list_each (name, &names)
            if (text_ends_with(name, ".dist-info") && !text_starts_with(name, "cudatrace-"))
                return true;
    }
    return false;
}

void tool_runner_restore_path(void)
{
    const char *path = getenv("PATH"), *first = text_before(path, ":");
    const char *prefix = proc_own_prefix();
    if (first && prefix && is_tool_environment(prefix) &&
        text_equal(disk_real_path(first), path_join(prefix, "bin")) &&
        !holds_other_packages(prefix))
        setenv("PATH", text_after(path, ":"), 1);
}
