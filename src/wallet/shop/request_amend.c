/* What the user may say of a request: that it is off, or that a payment was for it. */
#include "wallet/shop/requests.h"

#include "base/i18n.h"
#include "base/text.h"
#include "wallet/history/refund.h"

static bool reload(struct wallet *wallet, struct payment_request *request, struct error *error)
{
    return (request_load(wallet, request->number, request) || fail(error, ERROR_STORAGE)) &&
           db_check(wallet->db, error);
}

static bool is_paid(const struct payment_request *request)
{
    return request->status == REQUEST_PAID || request->status == REQUEST_OVER;
}

bool request_cancel(struct wallet *wallet, struct payment_request *request, struct error *error)
{
    if (!reload(wallet, request, error))
        return false;
    if (request->is_arriving)
        return failf(error, ERROR_USAGE,
                     _("A payment for it is on its way. Wait until that is final."));
    if (is_paid(request) && request->received.minor > request->refunded.minor)
        return failf(error, ERROR_USAGE,
                     _("It is paid, so it wasn't cancelled. To give the money back, refund entry "
                       "%lld."),
                     (long long)request->last_seq);
    db_run(wallet->db, "INSERT OR IGNORE INTO cancellations VALUES (?1, ?2)",
           db_text(request->ref.text), db_int(request->last_seq));
    return reload(wallet, request, error);
}

bool request_match(struct wallet *wallet, struct payment_request *request, int64_t seq,
                   struct error *error)
{
    struct posting posting;
    if (!reload(wallet, request, error))
        return false;
    if (!history_posting(wallet, seq, &posting) || !refund_is_possible(&posting))
        return failf(error, ERROR_USAGE,
                     _("Only a payment that you received can be matched, and this is none."));
    if (text_equal(posting.sale.text, request->ref.text))
        return true;
    if (*posting.sale.text)
        return failf(error, ERROR_USAGE, _("That payment is for the request %s already."),
                     posting.sale.text);
    if (posting.height > history_final_height(wallet))
        return fail(error, ERROR_NOT_FINAL);
    if (request->status == REQUEST_CANCELLED || (is_paid(request) && request->terms.amount.minor))
        return failf(error, ERROR_USAGE,
                     _("That request is paid or cancelled. Choose one that is open."));
    db_run(wallet->db, "INSERT INTO matches VALUES (?1, ?2)", db_int(seq),
           db_text(request->ref.text));
    return reload(wallet, request, error);
}

bool request_unmatch(struct wallet *wallet, int64_t seq, struct error *error)
{
    bool was_matched = db_run(wallet->db, "DELETE FROM matches WHERE seq = ?1", db_int(seq)) > 0;
    return db_check(wallet->db, error) &&
           (was_matched ||
            failf(error, ERROR_NOT_FOUND, _("That payment wasn't matched by hand.")));
}
