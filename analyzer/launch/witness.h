/* Idle processes that tell whom a signal was sent to, which the signal itself does not say. One
 * that reached the program already must not be passed on, or it would arrive twice. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;   /* 0 when there is none, and then it sees nothing */
    pid_t child; /* of the launcher: the witness, or its guard */
    int channel;
};

struct witnesses {
    struct witness inside; /* the launcher's process group */
    /* Where the program has its own group, this one has a third, so it sees only what a scheduler
     * sends to every process. */
    struct witness outside;
};

/* Call with every signal blocked. */
struct witnesses witnesses_start(pid_t program, bool program_has_group);
/* While anything is left in the program's own group, the inside one stays, and passes the job's
 * signals on. */
void witnesses_dismiss(struct witnesses *witnesses, pid_t program);

/* Whether it got this signal too. */
bool witness_saw(struct witness *witness, int signal_number);

/* Until the next question, it sends this process SIGCONT if the program is not stopped. */
void witness_wake_with_program(const struct witness *witness);
