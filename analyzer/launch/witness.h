/* An idle process in the launcher's process group. A signal does not say whether it was sent to
 * one process or to the whole job, as Ctrl-C and a scheduler's are. If the witness got it too then
 * so did the program, and passing it on would deliver it twice. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid; /* -1 when there is none, and then it sees nothing */
    int channel;
};

/* Call with every signal blocked. */
struct witness witness_start(pid_t program);

/* Whether it got this signal too. */
bool witness_saw(struct witness *witness, int signal_number);

/* Until the next question, it sends this process SIGCONT if the program is not stopped. */
void witness_wake_with_program(const struct witness *witness);

void witness_dismiss(struct witness *witness);
