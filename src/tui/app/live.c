#include "tui/app/live.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tui/app/backfill.h"
#include "tui/app/job.h"
#include "tui/app/postman.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "wallet/history/feed.h"
#include "wallet/pay/follow.h"

enum {
    CONNECTING_MS = 5 * MS_PER_SECOND, /* before it says that it is less than fully live */
    ROUND_MS = 20 * MS_PER_SECOND,
    PAUSE_FIRST_MS = MS_PER_SECOND,
    PAUSE_MOST_MS = 15 * MS_PER_SECOND,
};

struct live {
    pthread_mutex_t lock;
    struct live_state state;
    struct cancel *nudge;
    struct backfill *backfill;
    struct postman *postman;
    bool has_waited; /* for CONNECTING_MS */
};

static struct live *current;

static void set_state(struct live *live, struct live_state state)
{
    LOCKED(&live->lock);
    live->state = state;
}

static struct live_state state_of(struct live *live)
{
    LOCKED(&live->lock);
    return live->state;
}

static bool follow_feed(void *state, struct job *job, struct error *error)
{
    struct live *live = state;
    struct wallet *wallet = job_wallet(job, error);
    OWNED(feed) *feed = wallet ? feed_new(wallet, FEED_FROM_NOW, error) : NULL;
    if (!feed)
        return false;
    struct feed_news news;
    while (feed_next(feed, job_patience(job), &news)) {
        set_state(live, (struct live_state){news.balance, news.live, .has_asked = true});
        screen_wake();
        postman_nudge(live->postman);
        if (news.balance.status == BALANCE_PROVEN)
            backfill_nudge(live->backfill);
    }
    return true;
}

static void feed_ended(void *live, const struct error *error)
{
    if (!error)
        return;
    struct live_state state = state_of(live);
    state.balance.why = *error;
    state.has_asked = true;
    set_state(live, state);
}

/* With no payment open it sleeps until it is nudged. */
static bool move_payments(void *state, struct job *job, struct error *error)
{
    struct live *live = state;
    struct patience patience = job_patience(job);
    size_t rounds = 0;
    while (!patience_is_over(patience) && patience_wait(patience, cancel_fd(live->nudge))) {
        cancel_lower(live->nudge);
        struct wallet *wallet = job_wallet(job, error);
        size_t open = 1;
        if (wallet && payments_move_on(wallet, patience_within(patience, ROUND_MS), &open, error))
            screen_wake();
        rounds = open > 0 ? rounds + 1 : 0;
        if (open > 0 && patience_sleep(patience, backoff_ms(rounds, PAUSE_FIRST_MS, PAUSE_MOST_MS)))
            cancel_raise(live->nudge);
    }
    return true;
}

static void end_connecting(void *state)
{
    struct live *live = state;
    live->has_waited = true;
}

struct live *live_start(void)
{
    static const struct job_type feed = {follow_feed, feed_ended, .endless = true};
    static const struct job_type payments = {.work = move_payments, .endless = true};
    current = xmalloc(sizeof *current);
    *current = (struct live){.lock = PTHREAD_MUTEX_INITIALIZER, .nudge = cancel_new()};
    current->state.balance = live_recall();
    current->state.has_asked = !session_net();
    current->backfill = backfill_start();
    current->postman = postman_start();
    if (session_net()) {
        job_start_on(&feed, current);
        job_start_on(&payments, current);
        job_after(CONNECTING_MS, end_connecting, current);
    }
    return current;
}

void live_free(struct live *live)
{
    if (current == live)
        current = NULL;
    backfill_free(live->backfill);
    postman_free(live->postman);
    cancel_free(live->nudge);
    free(live);
}

struct live_state live_state(void)
{
    return current ? state_of(current) : (struct live_state){0};
}

struct balance live_recall(void)
{
    struct balance balance = wallet_balance(session_wallet(), patience_for(0, NULL));
    if (current && balance.status == BALANCE_FORK) {
        LOCKED(&current->lock);
        current->state.balance = balance;
    }
    return balance;
}

void live_nudge(void)
{
    if (current)
        cancel_raise(current->nudge);
}

void live_describe(struct row *row)
{
    struct live_state state = live_state();
    size_t count = relay_set_count(state.relays);
    if (!session_net())
        row_right(row, STYLE_QUIET, _("offline"));
    else if (count < 2 && current && !current->has_waited)
        row_right(row, STYLE_QUIET, _("connecting…"));
    else if (count > 0)
        row_right(row, count > 1 ? STYLE_GOOD : STYLE_WARNING, _("live on %zu"), count);
    else
        row_right(row, STYLE_WARNING, _("not live"));
}
