#include "tui/app/backfill.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "wallet/people/members.h"
#include "wallet/shop/requests.h"

enum {
    WAKE_EVERY_MS = 250
};

struct backfill {
    pthread_mutex_t lock;
    struct backfill_state state;
    struct cancel *nudge;

    /* The worker's. */
    size_t fetched;
    size_t fetched_before; /* this slice */
    int64_t woke_ms;
    int64_t named; /* the entries up to this number have had their names asked for */
    bool is_tidy;  /* no old block has come since names and requests were last seen to */
};

static struct backfill *current;

static void announce(struct backfill *backfill, bool is_fetching)
{
    LOCKED(&backfill->lock);
    backfill->state =
        (struct backfill_state){is_fetching, backfill->fetched, backfill->state.changes + 1};
    backfill->woke_ms = clock_ms();
    screen_wake();
}

static void report(void *context, size_t fetched, int64_t height)
{
    (void)height;
    struct backfill *backfill = context;
    backfill->fetched = backfill->fetched_before + fetched;
    backfill->is_tidy &= fetched == 0;
    if (fetched > 0 && clock_ms() - backfill->woke_ms >= WAKE_EVERY_MS)
        announce(backfill, true);
}

static void fetch_names(struct backfill *backfill, struct wallet *wallet, struct patience patience)
{
    int64_t newest = wallet_newest_entry(wallet);
    if (newest > backfill->named &&
        members_update(wallet, backfill->named, patience_within(patience, STEP_MS), NULL)) {
        backfill->named = newest;
        announce(backfill, false);
    }
}

/* In slices, between which a new customer's name gets its turn. True if there is more to fetch. */
static bool fetch_slice(struct backfill *backfill, struct wallet *wallet, struct patience patience)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    if (!reader)
        return false;
    struct balance balance = balance_recall(reader, &wallet->key);
    backfill->fetched_before = backfill->fetched;
    bool is_done = history_fetch(wallet, &balance, &(struct lines_progress){report, backfill},
                                 patience_within(patience, STEP_MS), NULL);
    return !is_done && backfill->fetched > backfill->fetched_before;
}

static void catch_up(struct backfill *backfill, struct wallet *wallet, struct patience patience)
{
    while (fetch_slice(backfill, wallet, patience))
        fetch_names(backfill, wallet, patience);
    if (!backfill->is_tidy) {
        backfill->named = 0;
        backfill->is_tidy = requests_settle(wallet, patience, NULL);
        announce(backfill, false);
    }
    fetch_names(backfill, wallet, patience);
}

static bool work(void *state, struct job *job, struct error *error)
{
    struct backfill *backfill = state;
    struct patience patience = job_patience(job);
    while (!patience_is_over(patience) && patience_wait(patience, cancel_fd(backfill->nudge))) {
        cancel_lower(backfill->nudge);
        struct wallet *wallet = job_wallet(job, error);
        if (wallet)
            catch_up(backfill, wallet, patience);
    }
    return true;
}

struct backfill *backfill_start(void)
{
    static const struct job_type type = {.work = work, .endless = true};
    current = xmalloc(sizeof *current);
    *current = (struct backfill){.lock = PTHREAD_MUTEX_INITIALIZER, .nudge = cancel_new()};
    if (session_net())
        job_start_on(&type, current);
    return current;
}

void backfill_free(struct backfill *backfill)
{
    if (current == backfill)
        current = NULL;
    cancel_free(backfill->nudge);
    free(backfill);
}

void backfill_nudge(struct backfill *backfill)
{
    cancel_raise(backfill->nudge);
}

struct backfill_state backfill_state(void)
{
    if (!current)
        return (struct backfill_state){0};
    LOCKED(&current->lock);
    return current->state;
}

void backfill_describe(struct row *row)
{
    struct backfill_state state = backfill_state();
    if (state.is_fetching)
        row_add(row, STYLE_CLOCK, _("Fetching your history: %zu blocks so far…"), state.fetched);
}
