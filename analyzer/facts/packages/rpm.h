/* The RPM database, through the rpm program: its format differs from one release to the next. */
#pragma once

#include "facts/packages/receipt.h"

/* Asks about many files at once, since starting rpm is most of the cost. */
void rpm_prefetch(struct trace *trace, const string_list *paths);

void rpm_find_receipts(struct trace *trace, const char *path, receipt_list *receipts);
