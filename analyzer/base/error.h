/* Messages on stderr. Control characters in them are escaped, line breaks included. */
#pragma once

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum exit_status {
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_NOT_STARTED = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
};

/* The status that `die` exits with; EXIT_BAD_INPUT until this is called. */
void die_set_status(enum exit_status status);

PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);
/* Adds ": " and the text of errno. */
PRINTF_LIKE(1) _Noreturn void die_errno(const char *format, ...);
_Noreturn void die_out_of_memory(void);

/* Keeps errno. */
PRINTF_LIKE(1) void complain(const char *format, ...);
