/*
 * What goes on behind all screens while a home is open: its feed is followed and its open payments
 * are moved on. Each piece of news wakes the top screen, which then reads the store.
 */
#pragma once

#include "tui/view/view.h"
#include "wallet/home/wallet.h"

struct live;

/* Starts jobs for the top screen, which is to free the result with its state. */
MUST_USE struct live *live_start(void);
void live_free(struct live *live);

struct live_state {
    struct balance balance; /* from the store at first */
    relay_set relays;       /* on which it listens, of wallet_office()'s */
    bool has_asked;         /* the first reading is over, or there will be none */
};

/* Of the open home. `{0}` while that is still being set up. */
struct live_state live_state(void);

/* Reads the stored balance, and takes up a fork or a change of office that any job has found. */
struct balance live_recall(void);

/* Says that a payment is open. */
void live_nudge(void);

/* Adds "live on 2", or that it isn't, at the right of a row. */
void live_describe(struct row *row);
