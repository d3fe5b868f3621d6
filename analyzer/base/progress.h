/* A line on a terminal's stderr that appears once work has taken two seconds. */
#pragma once

/* Turns progress off for good, as -q does. */
void progress_silence(void);

/* Starts the clock unless it is running, and says what is being done. Cheap enough for a loop. */
__attribute__((format(printf, 1, 2))) void progress_step(const char *format, ...);

/* Stops the clock and wipes the line. Call it before printing. */
void progress_end(void);
