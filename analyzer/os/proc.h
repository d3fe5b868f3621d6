/* What /proc says of a process. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/list.h"

const char *proc_path(pid_t pid, const char *name);

/* The folder above this program's bin/. NULL without /proc. */
const char *proc_own_prefix(void);

/* The entries of a NUL-separated file: "cmdline" or "environ". */
string_list proc_strings(pid_t pid, const char *name);

/* A value from "status", such as "PPid"; NULL when there is none. */
const char *proc_status(pid_t pid, const char *key);
bool proc_is_stopped(pid_t pid);

/* A process of the group that has not ended, or 0. `likely` is tried first. */
pid_t proc_group_member(pid_t group, pid_t likely);

/* Closes the descriptors above stderr that this process inherited. Its own are close-on-exec. */
void proc_close_inherited(void);
void proc_close_all_but(int kept);
