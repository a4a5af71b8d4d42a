#include "tui/app/job.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tui/app/jobs.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/app/stack.h"
#include "tui/term/glyphs.h"
#include "tui/term/terminal.h"

#include <stdatomic.h>

enum {
    TIMEOUT_MS = 30 * MS_PER_SECOND,
    STOP_WAIT_MS = 200,
    STOP_STEP_MS = 2,
    SLOW_AFTER_S = 2,
    BAR_WIDTH_MAX = 50,
};

struct job {
    const struct job_type *type;
    void *state;
    action_fn *then; /* of a timer */
    struct screen *screen;
    char *title; /* if it covers its screen */
    char *folder;
    struct patience patience;
    int64_t started_at;
    pthread_t thread;
    struct job *next;

    /* The worker's, until `has_ended`. */
    struct wallet *wallet;
    struct error error;
    bool succeeded;
    atomic_bool has_ended;

    pthread_mutex_t lock;
    struct row words;
    size_t done;
    size_t total;
};

static struct job *running;

static void *run_work(void *argument)
{
    struct job *job = argument;
    job->succeeded = job->type->work(job->state, job, &job->error);
    if (job->wallet)
        wallet_free(job->wallet);
    job->has_ended = true;
    terminal_wake();
    return NULL;
}

static struct job *start(const struct job_type *type, void *state, int64_t ms, action_fn *then)
{
    struct job *job = xmalloc(sizeof *job);
    *job = (struct job){
        .type = type,
        .state = state,
        .then = then,
        .screen = stack_hold(state),
        .folder = xstrdup(session_wallet()->folder),
        .patience = patience_for(ms, cancel_new()),
        .started_at = clock_ms(),
        .next = running,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    running = job;
    job->thread = thread_start(run_work, job);
    return job;
}

static int64_t timeout_of(const struct job_type *type)
{
    return type->endless ? NEVER : TIMEOUT_MS;
}

void job_start_on(const struct job_type *type, void *state)
{
    start(type, state, timeout_of(type), NULL);
}

static bool wait_out(void *state, struct job *job, struct error *error)
{
    (void)state;
    (void)error;
    patience_wait(job->patience, -1);
    return true;
}

void job_after(int64_t ms, action_fn *then, void *state)
{
    static const struct job_type timer = {.work = wait_out, .endless = true};
    start(&timer, state, ms, then);
}

void job_start(const struct job_type *type)
{
    job_start_on(type, stack_top_state());
}

static void cancel(void *state)
{
    struct job *job = state;
    cancel_raise(job->patience.cancel);
}

static void describe_bar(struct view *view, size_t done, size_t total)
{
    size_t width = min_size(view_width(view), BAR_WIDTH_MAX);
    size_t filled = min_size(done, total) * width / total;
    AUTO_FREE char *full = glyphs_repeated("█", filled);
    AUTO_FREE char *empty = glyphs_repeated("░", width - filled);
    row_add(view_row(view), STYLE_ORNAMENT, "%s%s", full, empty);
}

static void describe_progress(void *state, struct view *view)
{
    struct job *job = state;
    view->is_busy = true;
    view_title(view, "%s", job->title);
    LOCKED(&job->lock);
    if (job->words.count > 0)
        view_text(view, job->total > 0 ? STYLE_CLOCK : STYLE_PLAIN, "%s", job->words.spans[0].text);
    if (job->total > 0)
        describe_bar(view, job->done, job->total);
    int64_t waited_s = (clock_ms() - job->started_at) / MS_PER_SECOND;
    if (cancel_is_raised(job->patience.cancel))
        view_text(view, STYLE_QUIET, _("Stopping…"));
    else if (waited_s >= SLOW_AFTER_S && !view->is_plain)
        view_text(view, STYLE_CLOCK, _("%lld s so far"), (long long)waited_s);
    view_tick(view, MS_PER_SECOND);
    view_action(view, PRESS_ESCAPE, _("cancel"), cancel);
}

void job_run(const struct job_type *type, const char *title)
{
    static const struct screen_type progress = {.describe = describe_progress};
    struct job *job = start(type, stack_top_state(), timeout_of(type), NULL);
    job->title = xstrdup(title);
    screen_open(&progress, job);
}

struct patience job_patience(const struct job *job)
{
    return job->patience;
}

struct wallet *job_wallet(struct job *job, struct error *error)
{
    if (!job->wallet)
        job->wallet = session_open_wallet(job->folder, error);
    return job->wallet;
}

void job_report(struct job *job, size_t done, size_t total, const char *format, ...)
{
    LOCKED(&job->lock);
    job->done = done;
    job->total = total;
    row_clear(&job->words);
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(&job->words, STYLE_PLAIN, format, arguments);
    va_end(arguments);
    terminal_wake();
}

/* Whatever went wrong after the user gave up, they needn't hear of it. */
static void finish(struct job *job)
{
    pthread_join(job->thread, NULL);
    stack_remove(job);
    if (!job->succeeded && cancel_is_raised(job->patience.cancel))
        error_set(&job->error, ERROR_CANCELLED);
    if (job->type->done && !screen_is_closed(job->screen))
        job->type->done(job->state, job->succeeded ? NULL : &job->error);
    if (job->then && !screen_is_closed(job->screen))
        job->then(job->state);
    screen_release(job->screen);
    cancel_free(job->patience.cancel);
    row_clear(&job->words);
    free(job->folder);
    free(job->title);
    free(job);
}

static struct job *take_ended(void)
{
    struct job **link = &running;
    while (*link && !(*link)->has_ended)
        link = &(*link)->next;
    struct job *job = *link;
    if (job)
        *link = job->next;
    return job;
}

void jobs_finish(void)
{
    for (struct job *job; (job = take_ended());)
        finish(job);
}

void jobs_tend(void)
{
    for (struct job *job = running; job; job = job->next)
        if (screen_is_closed(job->screen))
            cancel(job);
}

bool jobs_are_awaited(void)
{
    for (const struct job *job = running; job; job = job->next)
        if (job->title || !job->type->endless)
            return true;
    return false;
}

bool jobs_stop(void)
{
    jobs_tend();
    struct patience patience = patience_for(STOP_WAIT_MS, NULL);
    do
        jobs_finish();
    while (running && patience_sleep(patience, STOP_STEP_MS));
    stack_sweep();
    return !running;
}

void job_keep_error(struct error *kept, const struct error *error)
{
    *kept = error && error->code != ERROR_CANCELLED ? *error : (struct error){0};
}
