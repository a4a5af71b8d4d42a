#include "cli/io/json_values.h"

#include "wallet/text/phrase.h"

void json_put_error(struct buf *out, const struct error *error)
{
    json_put_text(out, "error", error_name(error->code));
    json_put_text(out, "message", error->message);
}

void json_put_height(struct buf *out, const char *key, int64_t height)
{
    if (height > 0)
        json_put_int(out, key, height);
    else
        json_put_null(out, key);
}

void json_put_optional(struct buf *out, const char *key, const char *text)
{
    json_put_text(out, key, text && *text ? text : NULL);
}

void json_put_key(struct buf *out, const char *name, const struct key *key)
{
    json_put_text(out, name, key ? key_hex(key).text : NULL);
}

void json_put_digest(struct buf *out, const char *name, const struct digest *digest)
{
    json_put_text(out, name, digest ? digest_hex(digest).text : NULL);
}

void json_put_count(struct buf *out, const char *key, size_t count, bool is_known)
{
    if (is_known)
        json_put_int(out, key, (int64_t)count);
    else
        json_put_null(out, key);
}

void json_put_amount_if(struct buf *out, const char *key, struct amount amount, bool is_known)
{
    json_put_text(out, key, is_known ? amount_wire(amount).text : NULL);
}

void json_put_payment(struct buf *out, const struct payment *payment)
{
    const struct note *note = &payment->note;
    json_put_text(out, "status", payment_status_name(payment->status));
    json_put_digest(out, "note", &note->id);
    json_put_amount(out, "amount", note->amount);
    json_put_amount(out, "to_amount", note->to_amount);
    json_put_height(out, "height", payment->height);
    json_put_height(out, "to_height", payment->to_height);
    json_put_count(out, "public", payment->copies.count, payment->height > 0);
    json_put_count(out, "relays", payment->copies.relays, payment->copies.relays > 0);
    json_put_count(out, "confirmed", payment->confirmed, payment->height > 0);
    json_put_count(out, "witnesses", payment->witnesses, payment->witnesses > 0);
    json_put_text(out, "reason", payment->reason ? error_name(payment->reason) : NULL);
    json_put_optional(out, "message", phrase_payment_advice(payment).text);
    json_put_key(out, "to", &note->receiver);
    json_put_digest(out, "to_circle", note->crosses ? &note->to_circle.id : NULL);
    json_put_optional(out, "currency", payment->currency.code);
    json_put_optional(out, "to_currency", payment->to_currency.code);
    json_put_optional(out, "ref", note->ref.text);
    json_put_optional(out, "memo", payment->memo);
    json_put_int(out, "created_at", note->created_at);
    json_put_int(out, "expires", note->expires);
}

void json_put_refusal(struct buf *out, const struct error *error)
{
    static const char *const unknown[] = {"note",   "amount", "to_amount", "height",   "to_height",
                                          "public", "relays", "confirmed", "witnesses"};
    json_put_text(out, "status", payment_status_name(PAYMENT_REFUSED));
    for (size_t i = 0; i < ARRAY_LEN(unknown); i++)
        json_put_null(out, unknown[i]);
    json_put_text(out, "reason", error_name(error->code));
    json_put_text(out, "message", error->message);
}

void json_put_posting(struct buf *out, const struct posting *posting)
{
    json_put_int(out, "seq", posting->seq);
    json_put_int(out, "height", posting->height);
    json_put_int(out, "at", posting->at);
    json_put_text(out, "type", posting->type);
    json_put_digest(out, "note", posting->has_note ? &posting->note : NULL);
    json_put_amount(out, "amount", posting->amount);
    json_put_amount(out, "balance", posting->balance);
    json_put_text(out, "other", posting->other.name);
    json_put_digest(out, "other_circle", posting->has_other_circle ? &posting->other_circle : NULL);
    json_put_optional(out, "name", posting->name);
    json_put_optional(out, "memo", posting->memo);
    json_put_optional(out, "ref", posting->ref.text);
    json_put_bool(out, "unsigned", posting->is_unsigned);
    json_put_bool(out, "decided", posting->is_decided);
    json_put_optional(out, "message", posting->message);
    json_put_optional(out, "category", posting->category);
    json_put_optional(out, "request", posting->sale.text);
}
