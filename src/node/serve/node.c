#include "node/serve/node.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/follow/collector.h"
#include "node/serve/clerk.h"
#include "node/sync/filler.h"
#include "node/sync/publisher.h"
#include "node/sync/recent.h"
#include "node/trade/leg_checker.h"
#include "node/trade/leg_closer.h"
#include "node/trade/rates.h"
#include "node/witness/council.h"
#include "node/witness/muster.h"

enum {
    SIGNING_POLL_MS = 10,
    PUBLISHING_MS = 15000
};

static void start_thread(struct node *node, void *(*run)(void *), void *argument)
{
    node->threads[node->thread_count++] = thread_start(run, argument);
}

struct node *node_start(const struct node_setup *setup, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    struct db *db = node_home_open(setup->home, error);
    OWNED(ledger) *ledger = db ? ledger_open(db, error) : NULL;
    if (!ledger || !keyset_load(&keyset, setup->home, error) ||
        !keyset_serves(&keyset, ledger->state.office, error))
        return NULL;

    struct node *node = xmalloc(sizeof *node);
    *node = (struct node){.setup = *setup, .keyset = keyset};
    keyset = (struct keyset){0};
    struct desk *desk = node->desk = desk_new(&node->setup, TAKE(ledger));
    struct booker_setup *parts = &node->parts;
    *parts =
        (struct booker_setup){.desk = desk, .keyset = &node->keyset, .recent = recent_blocks_new()};
    parts->publisher = publisher_new(&node->setup, parts->recent);
    parts->leg_closers = leg_closers_new(desk, parts->publisher);
    parts->leg_checkers = leg_checkers_new(desk);

    start_thread(node, council_run, parts);
    start_thread(node, clerk_run, parts);
    if (setup->serves) {
        start_thread(node, collector_run, desk);
        start_thread(node, filler_run, desk);
        start_thread(node, muster_run, parts);
    }
    if (setup->rates)
        start_thread(node, rates_run, desk);
    return node;
}

/* The booker closes its queue and the publisher as it ends, which frees all who wait. */
void node_stop(struct node *node)
{
    cancel_raise(node->desk->stop);
    for (size_t i = 0; i < node->thread_count; i++)
        pthread_join(node->threads[i], NULL);
    node->thread_count = 0;
}

void node_free(struct node *node)
{
    node_stop(node);
    leg_closers_free(node->parts.leg_closers);
    leg_checkers_free(node->parts.leg_checkers);
    publisher_free(node->parts.publisher);
    recent_blocks_free(node->parts.recent);
    desk_free(node->desk);
    keyset_clear(&node->keyset);
    free(node);
}

bool node_publish_all(const struct node_setup *setup, struct cancel *cancel, struct error *error)
{
    OWNED(node) *node = node_start(setup, error);
    if (!node)
        return false;
    struct patience patience = {.deadline = NEVER, .cancel = cancel};
    while (!desk_is_signing(node->desk, error)) {
        if (error->code)
            return false;
        if (!patience_sleep(patience, SIGNING_POLL_MS))
            return fail(error, ERROR_CANCELLED);
    }
    OWNED(db) *db = node_home_ledger(setup->home, error);
    if (!db)
        return false;
    int64_t tip = track_end(db, TRACK_BLOCKS);
    if (!publisher_await_block(node->parts.publisher, tip, patience_for(PUBLISHING_MS, cancel)))
        return failf(error, ERROR_NOT_FINAL,
                     _("Too few relays hold block %lld yet. The node sends it on while it runs: "
                       "see \"krog-node doctor\"."),
                     (long long)tip);
    publisher_linger(node->parts.publisher, patience_for(LINGER_MS, cancel));
    return true;
}
