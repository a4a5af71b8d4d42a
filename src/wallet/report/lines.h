/* A report as lines for a terminal. */
#pragma once

#include "wallet/report/report.h"

enum report_style {
    REPORT_BODY,
    REPORT_HEADING,
    REPORT_REMARK,
    REPORT_WARNING
};

struct report_printer {
    void (*put)(void *context, enum report_style style, const char *line);
    void *context;
    size_t width; /* to which tables are fitted. A sentence is for `put` to wrap */
};

void report_lines(const struct report *report, const struct report_printer *printer);
