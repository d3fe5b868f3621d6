/* Changes to LD_LIBRARY_PATH and LD_PRELOAD, each tried in the model before it is offered. Every
 * function gives NULL unless the change resolves its subject. */
#pragma once

#include "facts/search/trial.h"

/* The library that a change is about. */
struct replay_goal {
    const char *name;
    const struct binary *before; /* the copy that answered; NULL when none did */
    const char *wanted;          /* a copy that has to load instead, links unresolved; or NULL */
};

/* Drops the entries that brought `before`, and then those that bring other unwanted copies. */
struct replay *replay_dropping(const struct trial_subject *subject, struct replay_goal goal);

/* Adds the folder of `wanted`, and those of the libraries that are then still missing. */
struct replay *replay_adding(const struct trial_subject *subject, struct replay_goal goal);

struct replay *replay_preloading(const struct trial_subject *subject, struct replay_goal goal);
