#include "wallet/people/portrait.h"

#include "base/i18n.h"
#include "base/text.h"
#include "reader/prove/blocks.h"
#include "reader/prove/dealings.h"
#include "wallet/people/members.h"

struct portrait portrait_recall(struct wallet *wallet, const struct digest *circle,
                                const struct key *key)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT about, height, is_member, balance, since, payers, is_whole"
                                 " FROM portraits WHERE circle = ?1 AND account = ?2",
                                 db_digest(circle), db_text(key_hex(key).text));
    if (!rows_next(&rows))
        return (struct portrait){0};
    const struct office *office = circle_known_office(wallet, circle);
    struct portrait portrait = {
        .height = rows_int(&rows, 1),
        .is_member = rows_int(&rows, 2),
        .balance = rows_amount(&rows, 3),
        .since = rows_int(&rows, 4),
        .payers = (size_t)rows_int(&rows, 5),
        .is_whole = rows_int(&rows, 6),
    };
    if (office)
        portrait.currency = office->currency;
    text_copy(portrait.about, sizeof portrait.about, rows_text(&rows, 0));
    return portrait;
}

/* For a member with too many blocks to walk: their attested name says where to look. */
static int64_t time_of_join(struct wallet *wallet, struct reader *reader, const struct link *of,
                            struct patience patience)
{
    int64_t height =
        db_number(wallet->db, "SELECT joined_in FROM portraits WHERE circle = ?1 AND account = ?2",
                  db_digest(&of->pin.id), db_text(key_hex(&of->receiver).text));
    OWNED(block) *block = height > 0 && blocks_fetch(reader, &height, 1, patience, NULL)
                              ? reader_block(reader, height)
                              : NULL;
    for (size_t i = 0; block && i < block->entry_count; i++)
        if (block->entries[i].type == ENTRY_JOIN &&
            key_equal(&block->entries[i].key, &of->receiver))
            return block->at;
    return 0;
}

bool portrait_fetch(struct wallet *wallet, const struct link *of, struct patience patience,
                    struct error *error)
{
    members_check(wallet, of, patience);
    struct reader *reader = wallet_reader_for(wallet, of, error);
    if (!reader)
        return false;
    struct balance balance = balance_prove(reader, &of->receiver, patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    struct dealings dealings = {.is_whole = true};
    if (balance_is_members(&balance) &&
        !dealings_prove(&dealings, reader, &of->receiver, &balance.line, patience, error))
        return false;
    if (!dealings.is_whole && dealings.since == 0)
        dealings.since = time_of_join(wallet, reader, of, patience);
    db_run(wallet->db,
           "INSERT INTO portraits VALUES (?1, ?2, '', 0, ?3, ?4, ?5, ?6, ?7, ?8)"
           " ON CONFLICT DO UPDATE SET height = ?3, is_member = ?4, balance = ?5, since = ?6,"
           " payers = ?7, is_whole = ?8",
           db_digest(&of->pin.id), db_text(key_hex(&of->receiver).text), db_int(balance.height),
           db_int(balance_is_members(&balance)), db_amount(balance.line.balance),
           db_int(dealings.since), db_int((int64_t)dealings.payers), db_int(dealings.is_whole));
    return db_check(wallet->db, error);
}

void summary_add_portrait(struct summary *summary, const struct portrait *portrait,
                          bool with_balance)
{
    if (portrait->height == 0)
        return;
    if (!portrait->is_member) {
        summary_add(summary, TONE_WARNING, _("Member"), _("no, as of block %lld"),
                    (long long)portrait->height);
        return;
    }
    if (portrait->since > 0)
        summary_add(summary, TONE_FACT, _("Member"), _("since %s"),
                    phrase_date(portrait->since).text);
    summary_add(
        summary, TONE_FACT, _("Paid by"),
        portrait->is_whole
            ? ngettext("%zu member", "%zu different members", portrait->payers)
            : ngettext("at least %zu member", "at least %zu different members", portrait->payers),
        portrait->payers);
    if (with_balance)
        summary_add(summary, TONE_FACT, _("Balance"), _("%s, proven at block %lld"),
                    phrase_money(portrait->balance, &portrait->currency).text,
                    (long long)portrait->height);
}
