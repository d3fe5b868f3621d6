/* Spack and environment modules. Their software is the site's, and pip must not touch it. */
#include "fix/installers/installer.h"

#define SPACK_HASH_LENGTH 32

/* Spack installs into NAME-VERSION-HASH, and links an environment's packages into a view. */
static const char *spack_name(const char *path)
{
    if (text_contains(path, "/.spack-env/"))
        return text_format("environment %s", path_name(text_before(path, "/.spack-env/")));
    string_list folders = text_words(path, "/");
    list_each (folder, &folders) {
        const char *dash = strrchr(folder, '-');
        if (dash && strlen(dash + 1) == SPACK_HASH_LENGTH &&
            strspn(dash + 1, "abcdefghijklmnopqrstuvwxyz234567") == SPACK_HASH_LENGTH)
            return text_format("package %s", text_slice(folder, (size_t)(dash - folder)));
    }
    return NULL;
}

const char *module_holding(const struct trace *trace, const char *path)
{
    string_list modules = text_words(trace_variable(trace, 0, "LOADEDMODULES"), ":");
    const char *folder = text_format("%s/", text_or(path, ""));
    list_each (module, &modules) {
        const char *name = path_name(path_parent(module)), *version = path_name(module);
        if (text_contains(module, "/") &&
            (strcasestr(folder, text_format("/%s/%s/", name, version)) ||
             strcasestr(folder, text_format("/%s-%s/", name, version))) &&
            !path_is_inside(path, trace->run.home))
            return module;
    }
    return NULL;
}

bool site_installer(const struct target *target, const struct order *order)
{
    (void)order;
    const char *folder =
        target->package ? target->package->root : maybe(target->environment, prefix);
    const char *what = target->package ? target->package->name : "This Python";
    const char *spack = spack_name(folder), *module = module_holding(target->trace, folder);
    if (spack)
        script_refuse(target->script, "%s is from Spack's %s, so make the change with Spack.", what,
                      spack);
    else if (module)
        script_refuse(target->script,
                      "%s is from the module %s: load another version (`module avail %s`), or ask "
                      "your administrator.",
                      what, module, path_parent(module));
    return spack || module;
}
