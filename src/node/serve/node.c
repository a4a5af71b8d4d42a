#include "node/serve/node.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "node/admin/instruction.h"
#include "node/booking/booker.h"
#include "node/booking/queue.h"
#include "node/sync/collector.h"
#include "node/sync/publisher.h"
#include "node/sync/recent.h"
#include "node/trade/leg_checker.h"
#include "node/trade/leg_closer.h"
#include "node/trade/rates.h"

#include <semaphore.h>

enum {
    ERRANDS_MAX = 4096,
    SIGNING_POLL_MS = 10,
    PUBLISHING_MS = 15000
};

static bool load(struct node *node, struct error *error)
{
    struct db *db = node_home_open(node->setup.home, error);
    node->ledger = db ? ledger_open(db, error) : NULL;
    if (!node->ledger)
        return false;
    node->pin = node->ledger->office->pin;
    return keyset_load(&node->keyset, node->setup.home, error) &&
           keyset_serves(&node->keyset, node->ledger->office, error);
}

static void start_thread(struct node *node, void *(*run)(void *))
{
    node->threads[node->thread_count++] = thread_start(run, node);
}

struct node *node_start(const struct node_setup *setup, struct error *error)
{
    OWNED(node) *node = xcalloc(1, sizeof *node);
    node->setup = *setup;
    pthread_mutex_init(&node->lock, NULL);
    node->stop = cancel_new();
    node->errands = queue_new(ERRANDS_MAX);
    node->recent = recent_blocks_new();
    node->publisher = publisher_new(&node->setup, node->recent);
    node->leg_closers = leg_closers_new(node);
    node->leg_checkers = leg_checkers_new(node);
    if (!load(node, error))
        return NULL;

    start_thread(node, booker_run);
    start_thread(node, clerk_run);
    if (setup->serves)
        start_thread(node, collector_run);
    if (setup->rates)
        start_thread(node, rates_run);
    return TAKE(node);
}

void node_free(struct node *node)
{
    /* The booker closes its queue and the publisher as it ends, which frees all who wait. */
    cancel_raise(node->stop);
    for (size_t i = 0; i < node->thread_count; i++)
        pthread_join(node->threads[i], NULL);
    leg_closers_free(node->leg_closers);
    leg_checkers_free(node->leg_checkers);
    publisher_free(node->publisher);
    recent_blocks_free(node->recent);
    queue_free(node->errands);

    ledger_release(&node->ledger);
    keyset_clear(&node->keyset);
    cancel_free(node->stop);
    pthread_mutex_destroy(&node->lock);
    free(node);
}

bool node_publish_all(const struct node_setup *setup, struct cancel *cancel, struct error *error)
{
    OWNED(node) *node = node_start(setup, error);
    if (!node)
        return false;
    struct patience patience = {.deadline = NEVER, .cancel = cancel};
    while (!node_is_signing(node, error)) {
        if (error->code)
            return false;
        if (!patience_sleep(patience, SIGNING_POLL_MS))
            return fail(error, ERROR_CANCELLED);
    }
    OWNED(db) *db = node_home_ledger(setup->home, error);
    if (!db)
        return false;
    int64_t tip = track_end(db, TRACK_BLOCKS);
    if (!publisher_await_block(node->publisher, tip, patience_for(PUBLISHING_MS, cancel)))
        return failf(error, ERROR_NOT_FINAL,
                     _("Too few relays hold block %lld yet. The node sends it on while it runs: "
                       "see \"krog-node doctor\"."),
                     (long long)tip);
    publisher_linger(node->publisher, patience_for(LINGER_MS, cancel));
    return true;
}

void node_submit(struct node *node, struct errand *errand)
{
    queue_put(node->errands, errand);
}

struct promise {
    sem_t kept;
    struct answer answer;
};

static void keep_promise(void *context, const struct errand *errand)
{
    struct promise *promise = context;
    promise->answer = errand->answer;
    sem_post(&promise->kept);
}

struct answer node_ask(struct node *node, struct errand *errand)
{
    struct promise promise;
    sem_init(&promise.kept, 0, 0);
    errand->report = keep_promise;
    errand->context = &promise;
    node_submit(node, errand);
    while (sem_wait(&promise.kept) != 0)
        continue;
    sem_destroy(&promise.kept);
    return promise.answer;
}

bool node_pay(struct node *node, const struct signer *payer, const struct link *request,
              const struct salt *salt, struct error *error)
{
    OWNED(office) *office = ledger_share_office(node->ledger);
    struct note note = {
        .payer = *signer_key(payer),
        .receiver = request->receiver,
        .from_circle = node->pin.id,
        .amount = request->amount,
        .to_amount = request->amount,
        .created_at = clock_now(),
        .ref = request->ref,
        .salt = *salt,
    };
    note.expires = note.created_at + office->params.note_ttl_s;
    OWNED(event) *event = note_to_event(&note);
    signer_sign_event(payer, event);
    struct errand *errand = errand_of_note(ERRAND_NOTE, event, error);
    if (!errand)
        return false;
    *error = node_ask(node, errand).error;
    return !error->code;
}

bool node_is_signing(struct node *node, struct error *trouble)
{
    LOCKED(&node->lock);
    if (trouble)
        *trouble = node->trouble;
    return node->signing;
}

bool node_await_signing(struct node *node)
{
    struct patience patience = node_lifetime(node);
    while (!node_is_signing(node, NULL))
        if (!patience_sleep(patience, SIGNING_POLL_MS))
            return false;
    return !patience_is_over(patience);
}

void node_set_trouble(struct node *node, const struct error *trouble)
{
    LOCKED(&node->lock);
    if (!trouble && !node->signing)
        node_log(node, _("Signing from block %lld on."), (long long)node->ledger->tip.height + 1);
    if (trouble && !text_equal(trouble->message, node->trouble.message))
        node_log(node, _("Not signing: %s"), trouble->message);
    node->signing = !trouble;
    node->trouble = trouble ? *trouble : (struct error){0};
}

struct patience node_patience(const struct node *node, int64_t ms)
{
    return patience_for(ms, node->stop);
}

struct patience node_lifetime(const struct node *node)
{
    return (struct patience){.deadline = NEVER, .cancel = node->stop};
}
