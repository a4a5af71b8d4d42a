#include "tui/app/postman.h"

#include "base/memory.h"
#include "base/thread.h"
#include "keys/derived.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "wallet/market/browse.h"
#include "wallet/market/inbox.h"
#include "wallet/pay/post.h"

enum {
    HEAD_START_MS = 500, /* for the balance */
    HELD_MS = 5 * SECONDS_PER_MINUTE * MS_PER_SECOND,
    RENEW_MS = 5 * SECONDS_PER_MINUTE * MS_PER_SECOND,
    ROUND_MS = 60 * MS_PER_SECOND,
    GLANCE_MS = MS_PER_SECOND,
    PAUSE_FIRST_MS = 2 * MS_PER_SECOND,
};

struct postman {
    pthread_mutex_t lock;
    struct cancel *nudge;
    size_t borrowers; /* for the main thread, like the next */
    bool is_ownerless;
    struct signer *signer;
    int64_t held_until;
    bool is_guarded; /* a relay would show more to the key */
};

static struct postman *current;

static void drop_key(struct postman *postman)
{
    LOCKED(&postman->lock);
    OWNED(signer) *dropped = TAKE(postman->signer);
}

struct signer *postman_copy_key(struct postman *postman)
{
    LOCKED(&postman->lock);
    if (postman->signer && clock_ms() >= postman->held_until)
        signer_free(TAKE(postman->signer));
    return postman->signer ? signer_copy(postman->signer) : NULL;
}

bool postman_holds_key(struct postman *postman)
{
    LOCKED(&postman->lock);
    return postman->signer && clock_ms() < postman->held_until;
}

static void set_guarded(struct postman *postman, bool is_guarded)
{
    LOCKED(&postman->lock);
    postman->is_guarded = is_guarded;
}

static void fetch(struct postman *postman, struct inbox *inbox, struct wallet *wallet,
                  struct patience patience)
{
    OWNED(signer) *signer = postman_copy_key(postman);
    bool is_whole =
        inbox_fetch(inbox, wallet, signer, true, patience_within(patience, ROUND_MS), NULL);
    set_guarded(postman, inbox->haul.guarded && !is_whole);
    if (inbox_sealed(wallet) > 0)
        postman_nudge(postman);
}

/* True if it lasted until it should be made anew, since a subscription can die unseen. */
static bool listen_on(struct postman *postman, struct inbox *inbox, struct patience patience)
{
    patience = patience_within(patience, RENEW_MS);
    while (inbox->harvest.trawl && !patience_is_over(patience)) {
        struct patience glance = patience_within(patience, GLANCE_MS);
        if (inbox->haul.guarded && postman_holds_key(postman))
            return true;
        if (trawl_listen(inbox->harvest.trawl, glance))
            postman_nudge(postman);
        else if (!patience_is_over(glance) || (!inbox->haul.is_enough && !inbox->haul.guarded))
            return false;
    }
    return inbox->harvest.trawl != NULL;
}

static bool listen_for_wraps(void *state, struct job *job, struct error *error)
{
    struct postman *postman = state;
    struct patience patience = job_patience(job);
    struct wallet *wallet = patience_sleep(patience, HEAD_START_MS) ? job_wallet(job, error) : NULL;
    for (size_t failures = 0; wallet && !patience_is_over(patience);) {
        SCOPED(inbox) inbox = {0};
        fetch(postman, &inbox, wallet, patience);
        failures = listen_on(postman, &inbox, patience) ? 0 : failures + 1;
        if (failures > 0)
            patience_sleep(patience, backoff_ms(failures, PAUSE_FIRST_MS, ROUND_MS));
    }
    return true;
}

/* True if something is left to send. */
static bool do_round(struct postman *postman, struct wallet *wallet, struct patience patience)
{
    OWNED(signer) *signer = postman_copy_key(postman);
    if (signer && inbox_open(wallet, signer, patience.cancel, NULL)) {
        screen_wake();
        if (inbox_place_senders(wallet, patience, NULL))
            post_announce(wallet, signer, patience);
    }
    bool is_left = post_send(wallet, patience) > 0;
    screen_wake();
    return is_left;
}

static bool do_rounds(void *state, struct job *job, struct error *error)
{
    struct postman *postman = state;
    struct patience patience = job_patience(job);
    struct wallet *wallet = patience_sleep(patience, HEAD_START_MS) ? job_wallet(job, error) : NULL;
    for (size_t rounds = 0; wallet && !patience_is_over(patience);) {
        cancel_lower(postman->nudge);
        rounds = do_round(postman, wallet, patience_within(patience, ROUND_MS)) ? rounds + 1 : 0;
        int64_t pause_ms = rounds > 0 ? backoff_ms(rounds, GLANCE_MS, ROUND_MS) : ROUND_MS;
        patience_wait(patience_within(patience, pause_ms), cancel_fd(postman->nudge));
    }
    return true;
}

static bool read_market(void *state, struct job *job, struct error *error)
{
    (void)state;
    struct patience patience = job_patience(job);
    struct wallet *wallet = patience_sleep(patience, HEAD_START_MS) ? job_wallet(job, error) : NULL;
    bool is_read = wallet && market_read(wallet, false, patience, NULL, error);
    screen_wake();
    return is_read;
}

static struct postman *postman_new(void)
{
    struct postman *postman = xmalloc(sizeof *postman);
    *postman = (struct postman){.lock = PTHREAD_MUTEX_INITIALIZER, .nudge = cancel_new()};
    return postman;
}

struct postman *postman_start(void)
{
    static const struct job_type types[] = {
        {.work = listen_for_wraps, .endless = true},
        {.work = do_rounds, .endless = true},
        {.work = read_market},
    };
    current = postman_new();
    for (size_t i = 0; session_net() && i < ARRAY_LEN(types); i++)
        job_start_on(&types[i], current);
    return current;
}

void postman_free(struct postman *postman)
{
    if (current == postman)
        current = NULL;
    postman->is_ownerless = true;
    if (postman->borrowers > 0)
        return;
    drop_key(postman);
    cancel_free(postman->nudge);
    free(postman);
}

void postman_nudge(struct postman *postman)
{
    cancel_raise(postman->nudge);
}

struct postman *postman_borrow(void)
{
    struct postman *postman = current ? current : postman_new();
    postman->is_ownerless = !current;
    postman->borrowers++;
    return postman;
}

void postman_give_back(struct postman *postman)
{
    if (--postman->borrowers > 0)
        return;
    drop_key(postman);
    if (postman->is_ownerless)
        postman_free(postman);
}

bool postman_needs_key(struct postman *postman)
{
    if (postman_holds_key(postman))
        return false;
    LOCKED(&postman->lock);
    return postman->is_guarded || inbox_sealed(session_wallet()) > 0;
}

void postman_hold_key(struct postman *postman, const struct signer *signer)
{
    LOCKED(&postman->lock);
    if (!postman->signer)
        postman->signer = signer_copy(signer);
    postman->held_until = clock_ms() + HELD_MS;
    postman_nudge(postman);
}
