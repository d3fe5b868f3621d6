#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/progress.h"
#include "base/text.h"

static enum exit_status fatal_status = EXIT_BAD_INPUT;

__attribute__((format(printf, 2, 0))) static void
print_message(const char *cause, const char *format, va_list arguments)
{
    int saved_errno = errno;
    progress_end();
    const char *message = escape_for_terminal(text_vformat(format, arguments));
    fprintf(stderr, "cudatrace: %s%s%s\n", message, cause ? ": " : "", cause ? cause : "");
    errno = saved_errno;
}

#define PRINT_MESSAGE(cause, format)             \
    do {                                         \
        va_list arguments;                       \
        va_start(arguments, format);             \
        print_message(cause, format, arguments); \
        va_end(arguments);                       \
    } while (0)

void die_set_status(enum exit_status status)
{
    fatal_status = status;
}

void die(const char *format, ...)
{
    PRINT_MESSAGE(NULL, format);
    exit(fatal_status);
}

void die_errno(const char *format, ...)
{
    PRINT_MESSAGE(strerror(errno), format);
    exit(fatal_status);
}

void die_out_of_memory(void)
{
    fputs("cudatrace: out of memory\n", stderr);
    exit(fatal_status);
}

void complain(const char *format, ...)
{
    PRINT_MESSAGE(NULL, format);
}
