#include "base/progress.h"

#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/text.h"

#define WIPE_LINE "\r\033[K"

static bool silenced, running;
static volatile sig_atomic_t shown, current_line;
/* The timer prints one line while the other is rewritten. Short, so that it never wraps. */
static char lines[2][60];

static void show_line(int signal_number)
{
    (void)signal_number;
    const char *line = lines[current_line];
    shown = write(STDERR_FILENO, line, strlen(line)) > 0;
}

void progress_silence(void)
{
    silenced = true;
}

static void start_clock(void)
{
    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb")) {
        silenced = true;
        return;
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = show_line, .sa_flags = SA_RESTART}, NULL);
    struct itimerval timer = {.it_value = {.tv_sec = 2}, .it_interval = {.tv_usec = 250000}};
    running = setitimer(ITIMER_REAL, &timer, NULL) == 0;
}

void progress_step(const char *format, ...)
{
    if (!silenced && !running)
        start_clock();
    if (!running)
        return;
    char *line = lines[!current_line];
    char *step = stpcpy(line, WIPE_LINE "cudatrace: ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(step, sizeof lines[0] - (size_t)(step - line), format, arguments);
    va_end(arguments);
    for (; *step; step++)
        if (*step < ' ' || *step > '~')
            *step = '?';
    current_line = !current_line;
}

void progress_end(void)
{
    if (!running)
        return;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (shown)
        fputs(WIPE_LINE, stderr);
    running = false;
    shown = false;
}
