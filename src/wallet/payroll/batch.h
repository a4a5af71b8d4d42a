/*
 * Many payments that are reviewed and signed as one. A batch is filled from a payroll
 * (payroll.h), a single order, a carried file (unsigned_file.h) or signed notes (signed_file.h),
 * and then:
 *
 *   batch_prove      earlier payments, cover for the total, members, quotes     batch_prove.c
 *   batch_pay        signs and sends it in waves; or see prepare.h              batch_pay.c
 *   batch_follow     follows every row to its end                               batch_follow.c
 */
#pragma once

#include "core/wire/carried.h"
#include "formats/sheet.h"
#include "wallet/pay/plan.h"
#include "wallet/pay/signing_log.h"
#include "wallet/text/summary.h"

enum {
    CARRIED_LIFE_S = 600 /* of a note that is carried, unless a circle allows less */
};

struct batch_row {
    size_t number; /* among the payments, from 1 */
    size_t line;   /* as its file shows it, for errors */
    size_t circle; /* in the batch's `circles` */
    struct key receiver;
    struct ref ref;
    struct amount asked;     /* by a request, or 0 */
    int64_t request_expires; /* or 0 */
    struct amount price;
    char *memo;
    char *message;
    char *name; /* the contact's, or "" */

    bool is_member;
    struct amount cost;
    struct amount delivered;
    enum repeat repeat;

    bool has_note; /* signed and stored, now or earlier */
    struct digest note;
    enum payment_status status; /* if it has a note */
    enum error_code reason;
};

/* Told how many rows of all are done with in this step, on the caller's thread. */
struct batch_progress {
    void (*report)(void *context, const char *step, size_t done, size_t total);
    void *context;
};

/* Starts as `{0}`, and may be handed to another thread. */
struct batch {
    bool is_single;         /* one payment, whose token is used as it is */
    char token[TOKEN_SIZE]; /* or empty */
    bool again;
    struct amount max; /* for the total, or 0 */
    struct batch_progress progress;
    struct sheet_reading reading; /* of a payroll's file */

    struct batch_row *rows;
    size_t row_count;
    struct plan *circles; /* what the plans of all rows to one circle share; the payer's is first */
    size_t circle_count;

    struct balance payer;
    struct dating dating;
    int64_t judged_at;
    struct amount total; /* of the rows without a note */
    struct amount leaves;
};

void batch_clear(struct batch *batch);

/* Takes the token, `again` and `max` of an order for the whole batch. */
MUST_USE bool batch_set_terms(struct batch *batch, const struct order *terms, struct error *error);

/* Finds a circle's index, and adds the circle if it is new. The home's own is always 0. */
MUST_USE bool batch_find_circle(struct batch *batch, const struct wallet *wallet,
                                const struct link *link, size_t *index, struct error *error);

MUST_USE bool batch_add(struct batch *batch, struct wallet *wallet, const struct order *order,
                        size_t line, struct error *error);

/* A row's order and its plan. The plan borrows from the batch: don't clear it. */
struct order batch_order(const struct batch *batch, size_t index);
struct plan batch_plan(const struct batch *batch, size_t index);

/* A row's unsigned note for a signing box, which writes the same one from the evidence. */
MUST_USE struct event *batch_carried_note(const struct batch *batch, size_t index, int64_t start,
                                          struct error *error);

/* Puts the row's line before the error's message, and gives false. */
bool batch_blame(const struct batch *batch, size_t line, struct error *error);

void batch_report(const struct batch *batch, const char *step, size_t done, size_t total);

/* How many rows have no note yet. */
size_t batch_unsigned_count(const struct batch *batch);

/* The rules alone, once circles, payer and members are filled in: each cost, and the total. */
MUST_USE bool batch_judge(struct batch *batch, int64_t now, struct error *error);

/* How much longer than one payment the batch may be given. */
int64_t batch_extra_ms(const struct batch *batch);

/* Proves and judges all that isn't signed. Gathers the evidence in `carried` unless it is NULL. */
MUST_USE bool batch_prove(struct batch *batch, struct wallet *wallet, struct carried *carried,
                          struct patience patience, struct error *error);

/* Stores one row's note as order_record() does, or skips the row with an error. */
typedef bool batch_store_fn(const void *context, size_t index, struct payment *payment,
                            struct error *error);

/* Calls it for those of these rows that have no note. All are on disk afterwards, or none. */
MUST_USE bool batch_store(struct batch *batch, struct wallet *wallet, size_t first, size_t end,
                          batch_store_fn *store, const void *context, struct error *error);

/*
 * Signs each wave of rows just before it is sent, so that no note waits for its turn until it
 * expires, and follows them. It fails only if nothing was signed; later trouble is a row's reason.
 */
MUST_USE bool batch_pay(struct batch *batch, struct wallet *wallet, const struct signer *signer,
                        struct patience patience, struct error *error);

/* Hands those of these rows that are pending to the node, or else to the relays. */
void batch_deliver(struct batch *batch, struct wallet *wallet, size_t first, size_t end,
                   struct patience patience);

/* Judges the open rows again by what is stored. */
void batch_reload(struct batch *batch, struct wallet *wallet);

/* As payment_move_on() and payment_follow(), for all rows at once. */
void batch_move_on(struct batch *batch, struct wallet *wallet, struct patience patience);
void batch_follow(struct batch *batch, struct wallet *wallet, struct patience patience);

/* The payment of a row that has a note. */
MUST_USE bool batch_payment(const struct batch_row *row, struct wallet *wallet,
                            struct payment *payment, struct error *error);

/* Rows by how they stand. One that was never signed has failed. */
struct batch_tally {
    size_t paid;
    size_t open;
    size_t failed;
    enum outcome outcome;
};

struct batch_tally batch_tally(const struct batch *batch);

/* A batch that has been judged. Unless it is single, its rows are shown apart. */
void summary_of_batch(struct summary *summary, const struct batch *batch);

/* The same for one that is about to be signed here. */
void summary_of_payroll(struct summary *summary, const struct batch *batch);

/* A row before it is signed, and afterwards. */
struct phrase summary_row(const struct batch *batch, size_t index);
struct phrase summary_row_result(const struct batch *batch, size_t index, struct wallet *wallet);

/* "Paid 24 · open 1 · failed 0", and what to do about the rows that aren't paid, or "". */
struct phrase summary_tally(const struct batch *batch);
const char *summary_advice(const struct batch *batch);
