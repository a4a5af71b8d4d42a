/* This home's requests for payment. A payment belongs to one by its `ref`, or by hand. */
#pragma once

#include "base/qr.h"
#include "core/wire/pay_code.h"
#include "wallet/history/history.h"

enum request_status {
    REQUEST_OPEN,
    REQUEST_SHORT,
    REQUEST_PAID,
    REQUEST_OVER,
    REQUEST_EXPIRED,
    REQUEST_CANCELLED,
};

/* The status as JSON spells it. */
const char *request_status_name(enum request_status status);

/* What is asked for. Starts as `{0}`. */
struct request_terms {
    struct amount amount; /* or 0 for any */
    int64_t expires;      /* or 0 */
    char memo[MEMO_SIZE];
    bool is_sale; /* made at the till */
};

/* Each takes what was typed, where NULL or an empty text means none. */
MUST_USE bool request_set_amount(struct request_terms *terms, const char *typed,
                                 const struct currency *currency, struct error *error);
MUST_USE bool request_set_expiry(struct request_terms *terms, const char *typed, int64_t now,
                                 struct error *error);

/* A plain value, as it stood when it was read. */
struct payment_request {
    int64_t number; /* in this home, from 1 */
    struct ref ref;
    struct request_terms terms;
    int64_t created_at;
    enum request_status status;
    struct amount received; /* in final blocks */
    struct amount late;     /* the part of that which came after it expired, and pays nothing */
    struct amount refunded; /* of what was received */
    bool is_arriving;       /* more is in a block that isn't final yet */
    int64_t last_seq;       /* the entry that last added to `received`, or 0 */
};

/* A new request with a ref of its own. Storing numbers it and may change the ref: do that first. */
struct payment_request request_draft(const struct request_terms *terms);
MUST_USE bool request_store(struct wallet *wallet, struct payment_request *request,
                            struct error *error);

/* These read the home alone. */
MUST_USE bool request_load(struct wallet *wallet, int64_t number, struct payment_request *request);
MUST_USE bool request_find(struct wallet *wallet, const char *ref, struct payment_request *request);

/* Fills an empty list with the numbers of the newest `limit`, newest first. */
void requests_list(struct wallet *wallet, size_t limit, struct numbers *list);

/* Whether nothing more is awaited: it is paid, over, expired or cancelled. */
bool request_has_ended(const struct payment_request *request);

/* What is still to be paid, and what was paid too much; or 0. */
struct amount request_rest(const struct payment_request *request);
struct amount request_excess(const struct payment_request *request);

/* The link that pays it, or what is left of it. NULL if the wallet isn't ready. */
MUST_USE char *request_link(struct wallet *wallet, const struct payment_request *request);

/* The same as a code to type, and as the text of a small QR code. An old request has neither. */
struct pay_code request_pay_code(struct wallet *wallet, const struct payment_request *request);
MUST_USE char *request_short_link(struct wallet *wallet, const struct payment_request *request);

/* Fills an empty list with the entries that pay it, final or not, oldest first. */
void request_payments(struct wallet *wallet, const struct payment_request *request,
                      struct numbers *entries);

/* Each of these reads the request anew. What comes for a cancelled one is unmatched. */
MUST_USE bool request_cancel(struct wallet *wallet, struct payment_request *request,
                             struct error *error);
MUST_USE bool request_match(struct wallet *wallet, struct payment_request *request, int64_t seq,
                            struct error *error);

/* Takes back what request_match() said of an entry. */
MUST_USE bool request_unmatch(struct wallet *wallet, int64_t seq, struct error *error);

/* Writes a QR code over the last one in the home, and gives its path; or NULL. */
MUST_USE char *request_picture(const struct wallet *wallet, const struct qr *qr);

/* "3.50 EUR", or "any amount". */
struct phrase request_asked(const struct payment_request *request, const struct currency *currency);

/* "Paid 3.50 EUR", "Short by 0.50 EUR", and so for each status. */
struct phrase request_phrase(const struct payment_request *request,
                             const struct currency *currency);

/* Reads back the stored blocks that pay requests and aren't known to be final. */
MUST_USE bool requests_settle(struct wallet *wallet, struct patience patience, struct error *error);

/* Follows the ledger until the request has ended. `report` is told of each payment before that. */
MUST_USE bool request_await(struct wallet *wallet, struct payment_request *request,
                            void (*report)(void *context, const struct payment_request *request),
                            void *context, struct patience patience, struct error *error);
