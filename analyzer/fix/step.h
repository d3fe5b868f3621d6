/* The steps of a fix, for those who make and spell them. */
#pragma once

#include "base/escape.h"
#include "base/path.h"
#include "base/pool.h"
#include "base/query.h"
#include "base/text.h"
#include "base/version.h"
#include "fix/fix.h"
#include "formats/requirements/pep440.h"
#include "formats/requirements/pep508.h"
#include "knowledge/components.h"

enum order_flag {
    ORDER_ALONE = 1 << 0,    /* without dependencies */
    ORDER_AGAIN = 1 << 1,    /* even if it counts as installed */
    ORDER_SAME = 1 << 2,     /* what is installed, from a fresh download */
    ORDER_COMPILE = 1 << 3,  /* from source, against the installed packages */
    ORDER_OFF_PYPI = 1 << 4, /* only PyTorch's own index has that flavor */
    ORDER_TRIAL = 1 << 5,    /* only to fail if it is not to be had */
    ORDER_REMOVE = 1 << 6,   /* the opposite, of the packages that `wanted` names */
};

/* What one command installs. */
struct order {
    string_list wanted;
    unsigned flags;
    package_list held;    /* these stay as they are */
    string_list binaries; /* the names of those that must not be compiled */
    const char *flavor;   /* of torch: "cu126", "cpu" */
    const char *channel;  /* conda's, in place of the package's own */
    const char *cuda;     /* what conda is to solve for, on a machine with no driver */
};

struct fix_step {
    enum {
        STEP_SHELL,
        STEP_INSTALL,
        STEP_REMOVE,
        STEP_EITHER
    } kind;
    const struct package *place; /* it is done where this package is, and with its installer */
    const char *folder;          /* or else in this one, which is no part of the environment */
    const char *words;           /* the step as a sentence, or the shell line */
    const char *note;            /* what to know beside its command */

    string_list pypi, conda, system;
    struct order order;   /* but for `wanted`, which is one of those three */
    bool completes_place; /* `place` alone, as it is, would bring all that is wanted */

    package_list removed;
    bool removes_no_files;

    /* The second is for when the first has no command, or one that may find nothing. */
    struct fix *first, *second;
    bool first_may_fail;
    LIST(struct misfit) misfits; /* that both would settle */
};

struct fix_step *step_add(struct fix *fix, struct fix_step step);
/* Adds none for an empty list, and then gives NULL. */
struct fix_step *step_remove(struct fix *fix, package_list packages);

/* Moves torch, and its companions, to the nearest release in a range that `sake` works with. It
 * keeps its flavor. Adds no step when no such release suits the machine. */
void fix_move_torch(struct fix *fix, const struct framework *torch, const char *range,
                    const struct package *sake);

/* Exactly this package, to conda; and its release, to an installer of wheels. */
const char *conda_pin(const struct package *package);
const char *wheel_pin(const struct package *package);
/* "cu118" for a wheel from PyTorch's own index; else NULL. */
const char *wheel_flavor(const struct package *package);
/* "cu124" for CUDA 12.4, and "cpu" for NULL. */
const char *torch_flavor_name(const char *cuda);
/* The loaded environment module that a path is part of, as "cuda/12.1"; or NULL. */
const char *module_holding(const struct trace *trace, const char *path);
