/* Tells cudatrace of a process that cannot reach the records. See preload/beacon_record.h. */
#pragma once

void beacon_start(const char *folders);

/* Names `program` to each cudatrace whose records are out of reach from here, and to all when the
 * preload is that `environment` names. That may be NULL. */
void beacon_check(const char *program, char *const *environment);
