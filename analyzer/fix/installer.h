/* The command lines of pip, uv and conda, aimed at one place. For the fix helpers. */
#pragma once

#include "rules/finding.h"

/* Where packages go, and with what. */
struct target {
    const struct trace *trace;
    enum installer installer; /* INSTALLER_UNKNOWN when no command can be given */
    const struct environment *environment;
    const char *prefix;       /* conda's */
    const char *channel;      /* conda's */
    const char *assumed_cuda; /* what conda is to solve for, on a machine with no driver */
    bool user_site;
    const char *folder; /* one that `pip --target` filled, and that no interpreter owns */
};

/* The place of `package`, or the environment of the run's Python for NULL. */
struct target target_of(const struct trace *trace, const struct package *package);

/* The same environment, with pip or uv whatever its own installer is. */
struct target target_for_wheels(struct target target);

enum install_flag {
    INSTALL_ALONE = 1 << 0, /* without dependencies */
    INSTALL_AGAIN = 1 << 1, /* even if it counts as installed */
    INSTALL_FRESH = 1 << 2, /* not from the installer's cache */
};

/* `words`, which are not yet quoted, are requirements and any further options. Both functions
 * return false, and add nothing, when the target has no such command. */
bool target_install(struct finding *finding, const struct target *target, unsigned flags,
                    const string_list *words);
bool target_uninstall(struct finding *finding, const struct target *target,
                      const string_list *names);

/* The requirement that names exactly this package to its installer. */
const char *package_pin(const struct package *package);

/* Adds the option for PyTorch's own index of a flavor: "cu126" or "cpu". */
void words_add_torch_index(string_list *words, const char *flavor);
