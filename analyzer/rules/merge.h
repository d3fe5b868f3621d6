#pragma once

#include "rules/finding.h"

/* One finding for each cause, the root cause first. */
finding_list findings_merge(const struct trace *trace, finding_list findings);
