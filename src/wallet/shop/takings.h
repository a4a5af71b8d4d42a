/* What a shop has taken in some of the circle's days, in final blocks alone. */
#pragma once

#include "wallet/history/books.h"
#include "wallet/shop/requests.h"
#include "wallet/text/summary.h"

/* Starts as `{0}`. Its lists are oldest first. */
struct takings {
    struct period period;
    struct amount sales;
    struct amount refunds; /* of sales, whenever those were made; not below 0 */
    struct amount net;
    struct amount unmatched; /* less what was refunded of it */
    size_t sale_count;       /* of the requests that were paid to */
    struct numbers entries;  /* that those figures add up */
    struct numbers strays;   /* of them, the unmatched payments that aren't refunded in full */
    struct numbers open;     /* the period's requests that are open, short or over */
    struct amount lacking;   /* from those that are short */
    struct amount excess;    /* of those that are over */
};

void takings_clear(struct takings *takings);

/* Replaces what it holds. It reads the home alone, and failures are the database's. */
void takings_read(struct takings *takings, struct wallet *wallet, const struct calendar *calendar,
                  struct period period);

/* Only the part of that about requests, for takings that are `{0}`. */
void takings_read_open(struct takings *takings, struct wallet *wallet, struct interval interval);

/* Its figures, and appends it as a page to print. */
void summary_of_takings(struct summary *summary, const struct takings *takings,
                        const struct currency *currency);
void takings_page(struct buf *out, const struct takings *takings, struct wallet *wallet,
                  const struct calendar *calendar, bool is_complete);

/* Reads a price, or a basket such as "2x1.20+3.50". */
MUST_USE bool takings_add_up(struct amount *price, const char *typed,
                             const struct currency *currency, struct error *error);

/* "PAID 3.50 · Ana" or "SHORT 0.50"; "" while nothing final has come. */
struct phrase takings_verdict(const struct payment_request *sale, const char *payer,
                              const struct currency *currency);
