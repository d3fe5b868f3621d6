/* A shell or a scheduler makes a job's first process the leader of a process group, and programs
 * rely on that: `kill -- -$$`, or a setpgid that must not cost them the terminal. Here that process
 * is the launcher, so the program gets a group of its own, which stands in for the job's. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct group {
    bool is_led;   /* by the launcher, so by the program when untraced */
    bool is_split; /* the program is to have its own */
    int terminal;  /* -1 when there is none, or the group is not led */
};

/* Call before the first fork, and while the standard streams are the program's. */
struct group group_examine(void);

/* Gives the program its group, and the terminal if the job has that. */
void group_split(const struct group *group, pid_t program);

/* Passes the terminal on, if the job has it and the program leads a group. True when it did. */
bool group_lend_terminal(const struct group *group, pid_t program);
void group_take_terminal_back(const struct group *group, pid_t program);

/* Whether only the tracer's arrangement made the program stop with this signal. */
bool group_caused_stop(const struct group *group, pid_t program, int signal_number);
