/* This home's payments: each a signed note, with the status that the stored evidence gives it. */
#pragma once

#include "wallet/home/wallet.h"
#include "wallet/pay/verdict.h"
#include "wallet/text/phrase.h"

/* A plain value, as it stood when it was read. */
struct payment {
    struct note note;
    enum payment_status status;
    enum error_code reason; /* why it isn't paid, as far as anyone has said; or ERROR_NONE */
    struct amount price;    /* that was asked for, or 0 if the note was signed elsewhere */
    struct currency currency;
    struct currency to_currency; /* empty if the receiver's circle isn't known */
    char memo[MEMO_SIZE];
    bool has_token;
    bool is_post_dated; /* pending, and not due yet by any clock that this home knows */
    bool is_superseded; /* a final block books another note with its salt */
    int64_t stored_at;  /* by this machine's clock */
    int64_t settled_at; /* when this home learned its end, or 0 */

    /* Of the payer's block; the height is 0 until one books it. */
    int64_t height;
    struct copies copies;
    size_t confirmed;
    size_t witnesses;
    int64_t to_height; /* of the receiver's block across circles, or 0 */
};

/* How a command that shows this payment ends. */
enum outcome payment_outcome(const struct payment *payment);

/*
 * The same for a failure where a note may be on disk: the home's own trouble then proves nothing.
 */
enum outcome payment_doubt(enum error_code code);

/* Reads a payment, without the network. ERROR_NOT_FOUND if the home has none with that note. */
MUST_USE bool payment_load(struct wallet *wallet, const struct digest *note,
                           struct payment *payment, struct error *error);

/* The signed note, and the quote that it rests on. NULL if there is none. */
MUST_USE struct event *payment_event(struct wallet *wallet, const struct digest *note);
MUST_USE struct event *payment_quote(struct wallet *wallet, const struct digest *note);

/* What is kept beside a note. Any pointer but the first may be NULL. */
struct payment_details {
    const struct event *note;
    const struct event *quote;
    struct amount price;
    const char *token;
    const char *memo;
};

/* Inserts a payment unless it is there, within the caller's transaction. See order_record(). */
void payment_insert(struct wallet *wallet, const struct note *note,
                    const struct payment_details *details);

/* Remembers the node's reason for saying no, unless it has given a better one. */
void payment_note_refusal(struct wallet *wallet, const struct digest *note, enum error_code reason);

/*
 * Makes the note that the stored ledger books for this salt one of this home's payments, as when
 * another copy of the wallet signed it. `found` is false if there is none. `token` may be NULL.
 */
MUST_USE bool payment_adopt(struct wallet *wallet, const struct salt *salt, const char *token,
                            bool *found, struct payment *payment, struct error *error);

/* Payments are large, so a list holds their notes' ids. */
struct payment_list {
    struct digest *notes;
    size_t count;
};

void payment_list_clear(struct payment_list *list);

enum payment_choice {
    PAYMENTS_ALL,
    PAYMENTS_OPEN, /* as last judged: loading one may find that it has ended */
};

/* Fills an empty list with the newest `limit`, oldest first. */
MUST_USE bool payments_list(struct wallet *wallet, enum payment_choice choice, size_t limit,
                            struct payment_list *list, struct error *error);

/* One word: "Paid". */
const char *phrase_status(enum payment_status status);

/* "Paid · block 1284 · public on 4 of 4 relays · confirmed by 3 of 4", and so for each status. */
struct phrase phrase_payment(const struct payment *payment);

/* Why a payment with this reason is still open. */
const char *phrase_waiting(enum error_code reason);

/* The cause and the next step for a payment that isn't paid, or "". */
struct phrase phrase_payment_advice(const struct payment *payment);

/* A memo stays in the home. This makes it safe to show, or refuses a long one or a secret key. */
MUST_USE bool memo_from_typed(char memo[MEMO_SIZE], const char *typed, struct error *error);

/* Replaces the note's memo. An empty text removes it. */
MUST_USE bool label_set(struct wallet *wallet, const struct digest *note, const char *text,
                        struct error *error);
