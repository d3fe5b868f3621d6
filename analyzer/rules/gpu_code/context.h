/* What the rules about GPU code have in common. */
#pragma once

#include "rules/driver/context.h"

/* Its package, or else its file, for a sentence. */
const char *module_owner_name(const struct trace *trace, const struct gpu_module *module);

/* Whether SASS among its images would have run, had the driver been allowed to take it. */
bool module_has_suitable_sass(const struct gpu_module *module);
/* The variable that makes the driver ignore SASS, when one is on. */
const char *forced_jit_switch(const struct trace *trace);
/* Unsets a variable, or says so in words where the program set it. */
void fix_switch_off(const struct trace *trace, struct finding *finding, const char *variable);

/* How to get SASS for the module's GPU, which depends on who built its owner. */
void fix_native_code(const struct trace *trace, struct finding *finding,
                     const struct gpu_module *module);

/* The compiler's entry for a path, or NULL. */
const struct gpu_compiler *compiler_at(const struct trace *trace, const char *path);
/* "nvrtc 12.4.127". */
const char *compiler_label(const struct gpu_compiler *compiler);
