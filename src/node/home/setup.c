#include "node/home/setup.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <time.h>

enum {
    LOG_LINE_SIZE = 1024
};

void setup_log(const struct node_setup *setup, const char *format, ...)
{
    if (!setup->log)
        return;
    char line[LOG_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    char stamp[sizeof "2026-12-24T14:30:00Z"];
    time_t now = (time_t)clock_now();
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    AUTO_FREE char *safe = text_safe(line);
    fprintf(setup->log, "%s %s\n", stamp, safe);
}

struct db *setup_connect(const struct node_setup *setup)
{
    struct error error;
    struct db *db = node_home_ledger(setup->home, &error);
    if (!db)
        setup_log(setup, "%s", error.message);
    return db;
}
