/*
 * What the user wants paid. A payment goes through these steps, each a call of its own:
 *
 *   order_address, order_set_price   who and how much                      this file
 *   order_recall                     it may have been paid already         this file
 *   plan_prove                       cover, membership, quote: to review   plan.h
 *   plan_sign                        the note is signed and on disk        plan.h
 *   payment_follow                   it is sent, and followed to its end   follow.h
 */
#pragma once

#include "wallet/pay/payment.h"

enum {
    TOKEN_SIZE = 256,
    REPEAT_WINDOW_S = 120
};

/* A plain value that starts as `{0}`. */
struct order {
    struct link to;          /* the receiver and their circle; of a request also the rest */
    struct amount price;     /* in the receiver's currency */
    struct amount max;       /* the most that it may cost, or 0 */
    char token[TOKEN_SIZE];  /* or empty */
    bool again;              /* pay even if it repeats another payment */
    char memo[MEMO_SIZE];    /* stays in this home */
    char message[MEMO_SIZE]; /* for the receiver, once it is paid; or empty */
};

/*
 * Sets the receiver from a key, a link or a contact, with a request's price and memo. It needs no
 * network. The wallet must be ready.
 */
MUST_USE bool order_address(struct order *order, struct wallet *wallet, const char *text,
                            struct error *error);

bool order_crosses(const struct order *order, const struct wallet *wallet);

/* The office of the receiver's circle, discovered if it isn't known. The wallet owns it. */
MUST_USE const struct office *order_office(const struct order *order, struct wallet *wallet,
                                           struct patience patience, struct error *error);

/* Reads a typed amount in the receiver's currency. NULL keeps a request's own. */
MUST_USE bool order_set_price(struct order *order, const char *typed,
                              const struct currency *currency, struct error *error);

/* Reads a typed amount in the payer's currency. */
MUST_USE bool order_set_max(struct order *order, struct wallet *wallet, const char *typed,
                            struct patience patience, struct error *error);

MUST_USE bool order_set_token(struct order *order, const char *token, struct error *error);
MUST_USE bool order_set_memo(struct order *order, const char *memo, struct error *error);
MUST_USE bool order_set_message(struct order *order, const char *message, const struct key *own,
                                struct error *error);

/* Whether a note pays what the order asks. `price` is what it was written for, or 0 if unknown. */
bool order_matches(const struct order *order, const struct note *note, struct amount price);

/* What order_recall() has learned. */
struct recollection {
    bool found; /* the token has paid or may yet pay: `earlier` is to be followed, and nothing
                   signed */
    struct payment earlier;
    struct balance payer; /* for plan_prove(); unknown if the ledger wasn't read */
};

/*
 * Looks, in the home and on the ledger, for what stands in the way of a new note. A token that was
 * used with other details is ERROR_TOKEN_REUSED. Without a token, an equal payment is ERROR_REPEAT.
 */
MUST_USE bool order_recall(const struct order *order, struct wallet *wallet,
                           struct patience patience, struct recollection *recollection,
                           struct error *error);

/*
 * Its first half: reads what other copies of the wallet have paid, for a token ever and otherwise
 * lately. Missing lines are no failure: the circle books a salt only once, and no verdict on a
 * token is given until they have been read.
 */
MUST_USE bool order_read_ledger(const struct order *order, struct wallet *wallet,
                                struct patience patience, struct balance *payer,
                                struct error *error);

/* Its second half, by what is stored: for many orders after one order_read_ledger(). */
MUST_USE bool order_recall_stored(const struct order *order, struct wallet *wallet, bool *found,
                                  struct payment *earlier, struct error *error);

/* After a failure: false only if the home can be read, and has no live note for the token. */
bool order_may_have_note(const struct order *order, struct wallet *wallet);

/*
 * Stores the order's signed note for good, unless order_recall()'s checks of the home now say
 * otherwise: all in one transaction, so that two processes can't both pass. `payment` is the one to
 * follow, which for a token may be an earlier one; then this note is dropped unsent. Storing the
 * same note again gives its payment. `quote` may be NULL.
 */
MUST_USE bool order_record(const struct order *order, struct wallet *wallet,
                           const struct event *note, const struct event *quote,
                           struct payment *payment, struct error *error);

/* The order that a note signed elsewhere stands for, as far as the note says. */
struct order order_of_note(const struct note *note, const struct wallet *wallet);
