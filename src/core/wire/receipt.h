/* A receipt: the blocks that book one payment, each with its lineage. */
#pragma once

#include "core/wire/lineage.h"

enum {
    RECEIPT_SIZE_MAX = 16 << 20,
    RECEIPT_SIDES_MAX = 2
};

/* `{0}` is an empty one. Across circles it has the receiver's side, and perhaps the payer's. */
struct receipt {
    struct digest note;
    struct lineage sides[RECEIPT_SIDES_MAX];
    size_t side_count;
};

void receipt_clear(struct receipt *receipt);

/* Appends the file. */
void receipt_write(struct buf *out, const struct receipt *receipt);

/* Fills an empty one, to be cleared either way. A damaged receipt is ERROR_BAD_EVIDENCE. */
MUST_USE bool receipt_parse(struct receipt *receipt, const char *text, size_t length,
                            struct error *error);

/* One side, verified. */
struct receipt_side {
    struct block_head head;
    int64_t at;
    struct office *office; /* that judged it; NULL if the receipt lacks this side */
};

/* What a receipt proves. Starts as `{0}`. */
struct receipt_facts {
    struct note note;
    struct receipt_side paid;    /* the pay or xout */
    struct receipt_side arrived; /* the xin */
    bool is_payers_pin; /* it was checked against the circle of `paid`, else of `arrived` */
};

void receipt_facts_clear(struct receipt_facts *facts);

/* Checks it against the payer's circle or the receiver's. It holds only if the money arrived. */
MUST_USE bool receipt_verify(const struct receipt *receipt, const struct pin *pin,
                             struct receipt_facts *facts, struct error *error);

/* The side of the circle that it was checked against. */
const struct receipt_side *receipt_pinned_side(const struct receipt_facts *facts);
