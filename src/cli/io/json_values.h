/* The wallet's values as every command writes them in JSON. */
#pragma once

#include "base/json_write.h"
#include "wallet/history/posting.h"
#include "wallet/pay/payment.h"

/* These write members into an object that is open. */
void json_put_error(struct buf *out, const struct error *error);
void json_put_payment(struct buf *out, const struct payment *payment);
void json_put_posting(struct buf *out, const struct posting *posting);

/* The members of a payment that was refused before any note was signed. */
void json_put_refusal(struct buf *out, const struct error *error);

/* A height, or null for 0. */
void json_put_height(struct buf *out, const char *key, int64_t height);

/* A number, or null unless it is known. */
void json_put_count(struct buf *out, const char *key, size_t count, bool is_known);

/* An amount, likewise. */
void json_put_amount_if(struct buf *out, const char *key, struct amount amount, bool is_known);

/* A text, or null for an empty one. */
void json_put_optional(struct buf *out, const char *key, const char *text);

/* A key, or null for NULL. */
void json_put_key(struct buf *out, const char *name, const struct key *key);
void json_put_digest(struct buf *out, const char *name, const struct digest *digest);
