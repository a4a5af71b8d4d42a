/* A report as a page to print and hand out. */
#pragma once

#include "wallet/report/report.h"

void report_page(struct buf *out, const struct report *report);
