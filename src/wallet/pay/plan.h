/* An order with all that was proven about it: what the user reviews, and what is signed. */
#pragma once

#include "core/ledger/quote.h"
#include "wallet/home/dating.h"
#include "wallet/pay/order.h"

struct signer;

enum {
    NOTE_LIFE_S = 120 /* of a note that is sent at once, so that doubt ends soon */
};

struct plan_rate {
    struct event *event; /* the quote, or NULL in one currency */
    struct exchange exchange;
    int64_t source_at; /* the time of the rate itself */
    int64_t expires;
    bool is_old; /* the source is old enough for a warning */
};

/* Starts as `{0}`. It may be handed to another thread, and signed with another wallet handle. */
struct plan {
    struct order order;
    struct key key; /* the payer's */
    bool crosses;
    struct office *from;
    struct office *to;
    struct balance payer;
    struct balance receiver;
    struct plan_rate rate;
    struct dating dating;
    struct amount cost;        /* in the payer's currency */
    struct amount delivered;   /* in the receiver's; rounding may lift it above the price */
    struct amount leaves;      /* the payer's balance afterwards */
    struct amount paid_before; /* to the same request, as far as the home knows */
    int64_t clock_behind_s;    /* by how much this machine's clock is surely behind, or 0 */
};

void plan_clear(struct plan *plan);

/*
 * Proves cover and that the receiver is a member, and gets a quote if it needs one. `payer` is
 * what order_recall() gave. The plan is to be cleared either way.
 */
MUST_USE bool plan_prove(struct plan *plan, struct wallet *wallet, const struct order *order,
                         const struct balance *payer, struct patience patience,
                         struct error *error);

/* Checks a quote against an office of the receiver's circle, and makes it the plan's rate. */
MUST_USE bool plan_take_quote(struct plan *plan, const struct event *quote,
                              const struct office *quoting, struct error *error);

/* The office that judges a quote: the newest one booked by its time. The reader must know one. */
const struct office *plan_quoting_office(struct reader *reader, const struct event *quote);

/* Asks the receiver's node for a quote and takes it. The plan's offices must be set. */
MUST_USE bool plan_fetch_quote(struct plan *plan, struct reader *to, struct patience patience,
                               struct error *error);

/*
 * The rules alone, for a plan whose order, key, offices, balances and rate were filled some other
 * way: works out the rest, or says why it can't be paid.
 */
MUST_USE bool plan_judge(struct plan *plan, int64_t now, struct error *error);

/* The time that its note would get now. */
int64_t plan_now(const struct plan *plan);

/* Whether it has a quote that has run out by then. */
bool plan_needs_new_quote(const struct plan *plan);

/*
 * Gives false, after a refusal. If lines are missing that could hold the token's payment, which may
 * be why there is no cover, it changes the error to ERROR_INCOMPLETE.
 */
bool plan_fail_unless_token_is_unread(const struct plan *plan, struct reader *from,
                                      struct error *error);

/*
 * The unsigned note, starting at `start` and living at most `life_s`. Each call is a new payment.
 */
MUST_USE struct event *plan_note(const struct plan *plan, int64_t start, int64_t life_s,
                                 struct error *error);

/*
 * Writes the note for sending now, signs it, calls order_record() and logs it, within the cap. If
 * it fails, no note exists. It never waits for the network.
 */
MUST_USE bool plan_sign(const struct plan *plan, struct wallet *wallet, const struct signer *signer,
                        struct payment *payment, struct error *error);

/* The same for one of many, between signing_log_begin() and signing_log_commit(). */
MUST_USE bool plan_sign_among(const struct plan *plan, struct wallet *wallet,
                              const struct signer *signer, struct payment *payment,
                              struct error *error);

/* Whether a failure of these steps is what a payment's status calls "refused". */
bool plan_is_refusal(enum error_code code);
