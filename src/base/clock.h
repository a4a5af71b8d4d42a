/* The two clocks, and how long a caller is prepared to wait. */
#pragma once

#include "base/lang.h"

enum {
    MS_PER_SECOND = 1000,
    SECONDS_PER_MINUTE = 60,
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 86400
};

#define NEVER INT64_MAX

/* Unix seconds by this machine's clock, which may be wrong: it never decides a verdict. */
int64_t clock_now(void);

/* Milliseconds that only go forward, also while the machine sleeps. Deadlines are in these. */
int64_t clock_ms(void);

/* A time as HTTP's Date header writes it. Reading gives 0 for any other text. */
struct http_date {
    char text[sizeof "Thu, 24 Dec 2026 14:30:00 GMT"];
};

struct http_date clock_to_http(int64_t at);
int64_t clock_from_http(const struct http_date *date);

/* A flag that one thread raises to end another's wait. */
struct cancel;

MUST_USE struct cancel *cancel_new(void);
void cancel_free(struct cancel *cancel);
DEFINE_OWNED(cancel)

/* Safe in a signal handler. */
void cancel_raise(struct cancel *cancel);
void cancel_lower(struct cancel *cancel);

/* `cancel` may be NULL. */
bool cancel_is_raised(const struct cancel *cancel);

/* Readable for poll() while the flag is up; -1 for NULL. */
int cancel_fd(const struct cancel *cancel);

/* Every wait takes one of these, and ends at the deadline or when cancelled. */
struct patience {
    int64_t deadline;      /* by clock_ms(), or NEVER */
    struct cancel *cancel; /* or NULL */
};

struct patience patience_for(int64_t ms, struct cancel *cancel);

/* The same patience, but for at most `ms` from now. */
struct patience patience_within(struct patience patience, int64_t ms);

/* At most `ms`, and at most half of what is left, so that the next step gets its turn. */
struct patience patience_share(struct patience patience, int64_t ms);

bool patience_is_over(struct patience patience);

/* Waits until `fd` is readable (true) or the patience is over (false). */
bool patience_wait(struct patience patience, int fd);

/* Sleeps for `ms`, and returns false if the patience ends first. */
bool patience_sleep(struct patience patience, int64_t ms);

/* How long to wait after so many failures in a row: doubling up to `most_ms`, with jitter. */
int64_t backoff_ms(size_t failures, int64_t first_ms, int64_t most_ms);
