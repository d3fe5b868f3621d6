#include "rules/clashes/preload.h"

#include <string.h>

#include "base/path.h"

void fix_preload(struct fix *fix, const char *path)
{
    string_list entries = {0};
    list_push(&entries, path);
    /* The loader splits the variable at these, with no escape. */
    if (!strpbrk(path, " :"))
        fix_path_prepend(fix, "LD_PRELOAD", &entries);
    fix_advise(fix, "With %s preloaded, both use that one.", path_name(path));
}
