/* An audit's progress on standard error. */
#pragma once

#include "cli/io/command.h"
#include "reader/audit/audit.h"

/* A terminal gets one line that changes, and a log or a screen reader a new one now and then. */
struct meter {
    bool rewrites;
    int width;
    int64_t logged_ms;
};

struct meter meter_for(const struct call *call);

/* As the `report` of a struct audit_setup, with the meter for its context. */
void meter_show(void *context, const struct audit_progress *progress);

/* Wipes the line, if there is one. */
void meter_clear(struct meter *meter);
