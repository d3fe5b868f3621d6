/* What turns a step into commands. An installer is one file here, and one row in table.def. */
#pragma once

#include "fix/step.h"

struct script {
    string_list lines;
    string_list notes;    /* sentences that go with them */
    bool is_stuck;        /* a step has no command, so none of the lines is given */
    const char *obstacle; /* why, as a sentence; may be NULL */
};

#define script_run(script, ...) list_push(&(script)->lines, text_format(__VA_ARGS__))
#define script_run_once(script, ...) strings_push_unique(&(script)->lines, text_format(__VA_ARGS__))
#define script_note(script, ...) list_push(&(script)->notes, text_format(__VA_ARGS__))
#define script_refuse(script, ...) script_stop(script, text_format(__VA_ARGS__))
void script_stop(struct script *script, const char *obstacle);

/* Where packages go. */
struct target {
    struct script *script;
    const struct trace *trace;
    const struct package *package; /* that is there; NULL for the run's Python */
    const struct environment *environment;
    const struct project *project;
    const char *conda_prefix; /* NULL unless they are conda's packages */
    bool takes_wheels, user_site, is_systems;
    const char *folder; /* one that `pip --target` filled, and that no interpreter owns */
};

/* Adds the order's commands to the script, or stops it. False for a place that is another's. */
#define ROW(installer) bool installer(const struct target *target, const struct order *order);
#include "fix/installers/table.def"
#undef ROW

/* The place of `package`, or the environment of the run's Python for NULL. */
struct target target_of(struct script *script, const struct trace *trace,
                        const struct package *package);
/* The same environment, for wheels whatever else it is made of. */
struct target target_for_wheels(struct target target);
/* Hands the order to the place's installer; or to the one that it would have with no project. */
void target_spell(const struct target *target, const struct order *order);
void target_spell_aside(struct target target, const struct order *order);

/* Narrows the order to what other packages accept, moves along those that accept none of it, and
 * holds the frameworks still. Both stop the script where the step would break a package. */
void guard_install(const struct target *target, const struct fix *fix, struct order *order);
void guard_removal(const struct target *target, const struct package *package, bool is_replaced);

/* What is wanted, and each held package as `pin` writes it, unless that gives NULL. */
string_list order_words(const struct order *order, const char *(*pin)(const struct package *));
/* Runs a command with the options that pip and uv share, and the requirements. */
void run_for_wheels(const struct target *target, const struct order *order, const char *command);
/* With no driver in sight, conda's solver would refuse CUDA builds or swap them for CPU ones. */
const char *conda_cuda_override(const struct target *target, const struct order *order);
#define TORCH_INDEX "https://download.pytorch.org/whl/"

/* A project of that tool's, which takes wheels, and whose program was found. */
bool project_is_run_by(const struct target *target, const char *tool);
/* The flavor whose index the project must name for this order; or NULL. */
const char *project_flavor(const struct target *target, const struct order *order);
/* Runs a project's command once for each group of its manifest that lists any of `words`, with the
 * tool's option for a group or an extra. False when that gives no command. */
bool project_run(const struct target *target, const struct order *order, const char *command,
                 string_list words, const char *group, const char *extra);
