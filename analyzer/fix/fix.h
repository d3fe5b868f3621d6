/* Adds commands to a finding's fix. They use the environment's own installer and real paths, are
 * quoted, and need no terminal. A function that returns false has added no command, since none
 * is known to work; it has left advice in words unless the finding had some. */
#pragma once

#include "rules/finding.h"

/* What to install, as each kind of installer spells it; NULL where it has no such package. */
struct fix_request {
    const char *pypi;   /* "nvidia-cudnn-cu12==9.*"; several are separated by spaces */
    const char *conda;  /* "libcudnn=9" */
    const char *system; /* "libcudnn9-cuda-12" */
};

/* Installs where the package `beside` is, and with its installer. Where that is NULL, installs
 * into the environment of the run's Python. An installed torch stays as it is. */
bool fix_install(const struct trace *trace, struct finding *finding, const struct package *beside,
                 struct fix_request request);

/* The same version and build again, from a fresh download, and nothing else. */
bool fix_reinstall(const struct trace *trace, struct finding *finding,
                   const struct package *package);

/* To at least `minimum`, within that version's major, and nothing else. */
bool fix_upgrade(const struct trace *trace, struct finding *finding, const struct package *package,
                 const char *minimum);

/* That package, and none that depends on it. */
bool fix_uninstall(const struct trace *trace, struct finding *finding,
                   const struct package *package);

/* Any other command. The caller quotes its words with escape_for_shell. */
PRINTF_LIKE(2) void fix_command(struct finding *finding, const char *format, ...);

void fix_export(struct finding *finding, const char *variable, const char *value);
void fix_unset(struct finding *finding, const char *variable);

/* Sets a colon-separated variable to `value` less `entries`, or unsets it when none is left. */
void fix_drop_from_path(struct finding *finding, const char *variable, const char *value,
                        const string_list *entries);

/* Puts `entries` before whatever the variable holds in the user's shell. */
void fix_prepend_to_path(struct finding *finding, const char *variable, const string_list *entries);
