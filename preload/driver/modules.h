/* Follows each module from the call that loads it to those that fetch things from it. */
#pragma once

#include "preload/driver/code.h"
#include "preload/driver/hook.h"

/* A hooked call that is under way. */
struct module_call {
    const struct hook_call *call;
    const char *symbol;
    uint64_t id;
    uint64_t started_ns;
    uint64_t earlier_compiles;
    bool is_news;
};

/* `flags` are of enum module_flag. `handle` is where the driver has put the new one. */
struct module_call load_begin(const struct hook_call *call, struct code code, unsigned flags);
CUresult load_end(const struct module_call *load, CUresult result, const void *handle);

/* After the first fetch from a handle, these cost no system call. `symbol` may be NULL. */
struct module_call fetch_begin(const struct hook_call *call, const void *from, const char *symbol);
CUresult fetch_end(const struct module_call *fetch, CUresult result);

/* A module or kernel that a fetch gave: it belongs to the same code. */
void fetch_gave_module(const struct module_call *fetch, CUmodule module);
void fetch_gave_kernel(const struct module_call *fetch, CUkernel kernel);
