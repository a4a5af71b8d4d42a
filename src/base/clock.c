#include "base/clock.h"

#include "base/error.h"
#include "base/memory.h"

#include <locale.h>
#include <poll.h>
#include <sodium.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_MS = 1000000,
    DOUBLINGS_MAX = 20,
    /* poll() doesn't count the time that the machine sleeps, so the clock is read this often. */
    POLL_MS_MAX = 5000,
};

struct cancel {
    atomic_bool raised;
    int fd;
};

int64_t clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

int64_t clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * MS_PER_SECOND + now.tv_nsec / NS_PER_MS;
}

struct cancel *cancel_new(void)
{
    struct cancel *cancel = xcalloc(1, sizeof *cancel);
    cancel->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (cancel->fd < 0)
        fatal(error_text(ERROR_SYSTEM));
    return cancel;
}

void cancel_free(struct cancel *cancel)
{
    close(cancel->fd);
    free(cancel);
}

void cancel_raise(struct cancel *cancel)
{
    cancel->raised = true;
    eventfd_write(cancel->fd, 1);
}

void cancel_lower(struct cancel *cancel)
{
    eventfd_t count;
    cancel->raised = false;
    eventfd_read(cancel->fd, &count);
    /* A raise between those two lines would leave the flag up with nothing to read. */
    if (cancel->raised)
        eventfd_write(cancel->fd, 1);
}

bool cancel_is_raised(const struct cancel *cancel)
{
    return cancel && cancel->raised;
}

int cancel_fd(const struct cancel *cancel)
{
    return cancel ? cancel->fd : -1;
}

struct patience patience_for(int64_t ms, struct cancel *cancel)
{
    return patience_within((struct patience){NEVER, cancel}, ms);
}

struct patience patience_within(struct patience patience, int64_t ms)
{
    int64_t now = clock_ms();
    if (ms < patience.deadline - now)
        patience.deadline = now + ms;
    return patience;
}

bool patience_is_over(struct patience patience)
{
    return cancel_is_raised(patience.cancel) || clock_ms() >= patience.deadline;
}

bool patience_wait(struct patience patience, int fd)
{
    while (!patience_is_over(patience)) {
        struct pollfd watched[] = {{fd, POLLIN, 0}, {cancel_fd(patience.cancel), POLLIN, 0}};
        int64_t left = max_int64(0, patience.deadline - clock_ms());
        if (poll(watched, ARRAY_LEN(watched), (int)min_int64(left, POLL_MS_MAX)) > 0 &&
            watched[0].revents)
            return true;
    }
    return false;
}

bool patience_sleep(struct patience patience, int64_t ms)
{
    patience_wait(patience_within(patience, ms), -1);
    return !patience_is_over(patience);
}

int64_t backoff_ms(size_t failures, int64_t first_ms, int64_t most_ms)
{
    size_t doublings = min_size(max_size(failures, 1) - 1, DOUBLINGS_MAX);
    int64_t half = min_int64(first_ms << doublings, most_ms) / 2;
    return half + randombytes_uniform((uint32_t)half + 1);
}

#define HTTP_DATE_FORMAT "%a, %d %b %Y %H:%M:%S GMT"

struct http_date clock_to_http(int64_t at)
{
    struct tm parts = {0};
    struct http_date date = {""};
    locale_t english = newlocale(LC_ALL_MASK, "C", NULL);
    strftime_l(date.text, sizeof date.text, HTTP_DATE_FORMAT, gmtime_r(&(time_t){at}, &parts),
               english);
    freelocale(english);
    return date;
}

int64_t clock_from_http(const struct http_date *date)
{
    struct tm parts = {0};
    locale_t english = newlocale(LC_ALL_MASK, "C", NULL);
    const char *rest = strptime_l(date->text, HTTP_DATE_FORMAT, &parts, english);
    freelocale(english);
    return rest && !*rest ? max_int64(0, timegm(&parts)) : 0;
}

struct patience patience_share(struct patience patience, int64_t ms)
{
    return patience_within(patience, min_int64(ms, (patience.deadline - clock_ms()) / 2));
}
