#include "node/admin/clearing.h"

#include "base/i18n.h"
#include "base/text.h"

/* Moves `row` on to the next invitation that is owed, and says what to pay. */
static bool next_payout(struct db *db, int64_t *row, struct link *payout)
{
    SCOPED(rows) rows =
        db_query(db,
                 "SELECT rowid, key, balance, ref FROM invitations INDEXED BY payouts"
                 "  WHERE key IS NOT NULL AND carried = 0 AND balance > 0"
                 "  AND rowid > ?1 ORDER BY rowid LIMIT 1",
                 db_int(*row));
    if (!rows_next(&rows))
        return false;
    *row = rows_int(&rows, 0);
    *payout = (struct link){.receiver = rows_key(&rows, 1), .amount = rows_amount(&rows, 2)};
    text_copy(payout->ref.text, sizeof payout->ref.text, rows_text(&rows, 3));
    return true;
}

/* The salt comes from the invitation, so that not even an old copy of the home pays one twice. */
static bool pay_out(struct node *node, const struct link *payout)
{
    const struct signer *clearing = node->keyset.clearing;
    struct salt salt = salt_from_token(&node->pin.id, signer_key(clearing), payout->ref.text);
    struct error error;
    if (node_pay(node, clearing, payout, &salt, &error))
        return true;
    node_log(node, _("Can't pay %s their old balance (%s)."),
             key_fingerprint(&payout->receiver).text, error_name(error.code));
    return false;
}

bool clearing_pay_out(struct node *node, struct db *db)
{
    bool all_paid = true;
    struct link payout;
    for (int64_t row = 0; !cancel_is_raised(node->stop) && next_payout(db, &row, &payout);)
        all_paid &= pay_out(node, &payout);
    return all_paid;
}
