#include "cli/io/meter.h"

#include "cli/io/output.h"
#include "wallet/text/phrase_audit.h"

#include <stdio.h>
#include <unistd.h>

enum {
    LOG_MS = 10000
};

struct meter meter_for(const struct call *call)
{
    return (struct meter){.rewrites = isatty(STDERR_FILENO) && !call_flag(call, "plain"),
                          .logged_ms = clock_ms()};
}

void meter_show(void *context, const struct audit_progress *progress)
{
    struct meter *meter = context;
    struct phrase line = phrase_audit_progress(progress);
    if (meter->rewrites) {
        meter->width = fprintf(stderr, "\r%-*s", meter->width, line.text) - 1;
    } else if (clock_ms() - meter->logged_ms >= LOG_MS) {
        meter->logged_ms = clock_ms();
        remark("%s", line.text);
    }
}

void meter_clear(struct meter *meter)
{
    if (meter->width > 0)
        fprintf(stderr, "\r%*s\r", meter->width, "");
    meter->width = 0;
}
