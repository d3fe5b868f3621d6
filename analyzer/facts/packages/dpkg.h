/* dpkg's database, read directly: dpkg-query would take longer than all the rest of gathering. */
#pragma once

#include "facts/packages/receipt.h"

void dpkg_find_receipts(struct trace *trace, const char *path, receipt_list *receipts);
