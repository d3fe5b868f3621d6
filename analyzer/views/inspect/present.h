/* A survey as JSON, and as a document for people. */
#pragma once

#include "facts/gpu_code/survey.h"
#include "output/output.h"

json_t *survey_json(const struct survey *survey);
struct document *survey_document(const struct survey *survey, const struct output_options *options);
