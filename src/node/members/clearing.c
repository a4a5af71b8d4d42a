#include "node/members/clearing.h"

#include "base/i18n.h"
#include "base/text.h"

#define OWES "balance < 0 AND balance < carried + opened"

bool clearing_exists(struct db *db)
{
    return db_number(db, "SELECT 1 FROM clearing");
}

bool clearing_is_party(struct db *db, const struct note *note)
{
    return db_number(db, "SELECT 1 FROM clearing WHERE key IN (?1, ?2)", db_key(&note->payer),
                     db_key(&note->receiver));
}

/*
 * It counts for the invitation that its ref names, or else against the member's debt. A payout
 * also shows who has used the invitation, which a ledger of version 1 says nowhere else.
 */
void clearing_enter(struct db *db, const struct note *note)
{
    SCOPED(rows) clearing = db_query(db, "SELECT key = ?1 FROM clearing WHERE key IN (?1, ?2)",
                                     db_key(&note->payer), db_key(&note->receiver));
    if (!rows_next(&clearing))
        return;
    bool is_payout = rows_int(&clearing, 0);
    db_run(
        db,
        "UPDATE invitations SET carried = carried + ?3, key = coalesce(key, iif(?3 > 0, ?1, NULL))"
        "  WHERE balance IS NOT NULL AND rowid ="
        "  coalesce((SELECT rowid FROM invitations WHERE ref = ?2),"
        "           (SELECT rowid FROM invitations WHERE key = ?1 AND " OWES "))",
        db_key(is_payout ? &note->receiver : &note->payer), db_text(note->ref.text),
        db_amount(is_payout ? note->amount : amount_negated(note->amount)));
}

bool clearing_is_unsettled(struct db *db, const struct key *member)
{
    return db_number(db,
                     "SELECT 1 FROM invitations WHERE key = ?1"
                     "  AND (" OWES " OR balance > 0 AND balance > carried + opened)",
                     db_key(member));
}

enum error_code clearing_fault(struct db *db, const struct note *note)
{
    bool owes =
        db_number(db, "SELECT 1 FROM invitations WHERE key = ?1 AND " OWES, db_key(&note->payer));
    if (note->crosses ||
        !db_number(db, "SELECT 1 FROM clearing WHERE key = ?1", db_key(&note->receiver)))
        return owes ? ERROR_NO_COVER : ERROR_NONE;

    /* A request that outlived its debt must not be paid on top of it. */
    SCOPED(rows) named = db_query(db,
                                  "SELECT iif(withdrawn, 0, carried + opened - balance), key IS ?2"
                                  "  FROM invitations WHERE ref = ?1",
                                  db_text(note->ref.text), db_key(&note->payer));
    if (!rows_next(&named))
        return ERROR_NONE;
    if (note->amount.minor > rows_int(&named, 0))
        return ERROR_UNKNOWN_RECEIVER;
    return owes && !rows_int(&named, 1) ? ERROR_NO_COVER : ERROR_NONE;
}

/* Moves `row` on to the next invitation that is owed, and says what to pay. */
static bool next_payout(struct db *db, int64_t *row, struct link *payout)
{
    SCOPED(rows) rows =
        db_query(db,
                 "SELECT rowid, key, balance, ref FROM invitations INDEXED BY payouts"
                 "  WHERE key IS NOT NULL AND carried = 0 AND opened = 0 AND balance > 0"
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
static bool pay_out(struct desk *desk, const struct signer *clearing, const struct link *payout)
{
    struct salt salt = salt_from_token(&desk->pin.id, signer_key(clearing), payout->ref.text);
    struct error error;
    if (desk_pay(desk, clearing, payout, &salt, &error))
        return true;
    setup_log(desk->setup, _("Can't pay %s their old balance (%s)."),
              key_fingerprint(&payout->receiver).text, error_name(error.code));
    return false;
}

bool clearing_pay_out(struct desk *desk, const struct signer *clearing, struct db *db)
{
    if (!ledger_has_member(desk->ledger, signer_key(clearing)))
        return true;
    bool all_paid = true;
    struct link payout;
    for (int64_t row = 0; !cancel_is_raised(desk->stop) && next_payout(db, &row, &payout);)
        all_paid &= pay_out(desk, clearing, &payout);
    return all_paid;
}
