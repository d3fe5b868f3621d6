/* A running process shows what is mapped, and not who asked for it. */
#pragma once

#include "facts/search/history.h"

/* Infers the kind, name and requester of each load, and puts them in an order that could have
 * happened. A library that no other needs was opened by dlopen, by whom is unknown. */
void snapshot_infer_requests(struct history *history);
