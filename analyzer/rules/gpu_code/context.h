/* What the rules about GPU code have in common. */
#pragma once

#include "knowledge/image.h"
#include "knowledge/targets.h"
#include "rules/driver/context.h"

/* Its package, or else its file, for a sentence. */
const char *module_owner_name(const struct trace *trace, const struct gpu_module *module);
/* "NVIDIA H100 (sm_90)", or the bare architecture. */
const char *gpu_label(const struct trace *trace, const char *arch);
/* "nvrtc 12.4.127". */
const char *compiler_label(const struct gpu_compiler *compiler);

/* The variable that kept the driver from SASS of this module that would have run; or NULL. */
const char *forced_jit_switch(const struct trace *trace, const struct gpu_module *module);
/* Unsets a variable, or says so in words where the program set it. */
void fix_switch_off(struct fix *fix, const char *variable);
