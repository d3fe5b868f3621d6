/* The model's records as they appear in JSON output. */
#pragma once

#include <jansson.h>

#include "rules/finding.h"
#include "views/libraries.h"

/* With an empty list of pids. */
json_t *json_library(const struct trace *trace, const struct library *library);
void json_library_add_pids(json_t *row, const struct trace *trace, const struct library *library);
json_t *json_trail(const struct load *load);
json_t *json_failed_load(const struct load *load, const finding_list *findings);
json_t *json_finding(const struct finding *finding);
json_t *json_driver(const struct driver *driver);
/* Without its count and time. */
json_t *json_gpu_module(const struct gpu_module *module);
json_t *json_gpu_compiler(const struct gpu_compiler *compiler);
json_t *json_framework(const struct trace *trace, const struct framework *framework);
