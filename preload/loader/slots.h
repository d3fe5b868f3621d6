/* Redirects an object's references: those to the driver, which the tracer must not export, and
 * those that went past the stubs, as under RTLD_DEEPBIND or when only the auditor is loaded. */
#pragma once

#include "preload/loader/objects.h"

/* The object is relocated and cannot be unloaded meanwhile. With `steady`, nor can any other. */
void slots_rewrite(const struct object *object, bool steady);

/* The hook for a driver function. Programs that look the driver up by hand often have variables
 * of the same names, and those are left alone. */
void *slots_driver_replacement(const char *name, void *real);

/* What a reference to `name` should hold instead of `real`; often `real` itself. */
void *slots_replacement(const char *name, void *real);

/* Writes to the object's data, even where the loader has made it read-only. */
void slot_store(const struct object *object, void **slot, void *value);
