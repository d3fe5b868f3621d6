/* The functions that the stubs stand in front of, found without the loader's help. */
#pragma once

#include "preload/loader/calls.h"
#include "preload/loader/twin.h"

/* The head of the program's link map. An auditor cannot find it, and is told. */
const struct link_map *next_program(void);
void next_set_program(const struct link_map *program);

/* The last object that was loaded with the program. */
const struct link_map *next_last_at_startup(void);

/* The first preloaded copy of the tracer, or NULL. */
const struct twin *next_first_twin(void);

/* What the call would have reached without the tracer. NULL when nothing defines it. */
void *next_definition(enum call call);
