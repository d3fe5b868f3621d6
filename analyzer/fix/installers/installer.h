/* What turns a step into commands. An installer is one file here, and one row in table.c. */
#pragma once

#include "base/buffer.h"
#include "fix/step.h"

/* Where packages go. */
struct target {
    const struct trace *trace;
    const struct package *package; /* that is there; NULL for the run's Python */
    const struct environment *environment;
    const struct project *project;
    const char *conda_prefix; /* NULL unless they are conda's packages */
    bool takes_wheels;
    bool user_site;
    const char *folder; /* one that `pip --target` filled, and that no interpreter owns */
};

struct script {
    string_list lines;
    string_list notes;    /* sentences that go with them */
    const char *obstacle; /* why there are none, as a sentence */
};

/* Both actions return false where they have no command. */
struct installer_row {
    bool (*serves)(const struct target *target);
    bool (*install)(struct script *script, const struct target *target, const struct order *order);
    bool (*remove)(struct script *script, const struct target *target, const string_list *names);
};

extern const struct installer_row spack_installer, module_installer, system_installer,
    pixi_installer, poetry_installer, uv_project_installer, conda_installer, uv_installer,
    pip_installer;

/* The place of `package`, or the environment of the run's Python for NULL. */
struct target target_of(const struct trace *trace, const struct package *package);
/* The same environment, for wheels whatever else it is made of. */
struct target target_for_wheels(struct target target);

bool target_install(struct script *script, const struct target *target, const struct order *order);
bool target_remove(struct script *script, const struct target *target, const string_list *names);

/* For the installers. */

/* Quotes and adds words to a line, and the line to a script. */
bool script_finish(struct script *script, struct buffer *line, const string_list *words);
/* The options that pip and uv share, and the requirements. */
bool script_finish_for_wheels(struct script *script, struct buffer *line,
                              const struct target *target, const struct order *order);
/* With no driver in sight, conda's solver would refuse CUDA builds or swap them for CPU ones. */
const char *conda_cuda_override(const struct target *target, const struct order *order);
const char *torch_index_url(const char *flavor);

/* How a project's tool spells its commands. */
struct project_words {
    const char *add, *remove; /* up to the requirements; `remove` need not uninstall */
    const char *group, *extra;
};

bool project_is_of(const struct target *target, const char *tool);
/* The flavor whose index the project must name for this order; or NULL. */
const char *project_flavor(const struct target *target, const struct order *order);
/* These two give each package the option for the group that lists it. */
bool project_add(struct script *script, const struct target *target, struct project_words words,
                 const string_list *requirements);
void project_remove(struct script *script, const struct target *target, struct project_words words,
                    const string_list *names);
/* The environment, as if it had no project. */
const struct target *project_aside(const struct target *target);
