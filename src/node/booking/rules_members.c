/* Booking who is a member and with what limit, and attesting their names. */
#include "node/booking/rules.h"

#include "base/i18n.h"
#include "formats/amount_typed.h"

enum {
    APPLICANTS_MAX = 10000
};

static enum ruling book_member(struct batch *batch, struct errand *errand, enum entry_type type,
                               struct amount limit)
{
    struct booking booking = {.type = type, .key = errand->key, .limit = limit};
    return batch_book(batch, errand, &booking);
}

/* When the list is full the oldest make room, so that a flood can't close it for ever. */
static enum ruling put_on_list(struct batch *batch, struct errand *errand)
{
    if (db_run(batch->db, "INSERT OR IGNORE INTO applicants VALUES (?1, ?2)", db_key(&errand->key),
               db_int(batch->at))) {
        db_run(batch->db, "DELETE FROM applicants WHERE rowid <= last_insert_rowid() - ?1",
               db_int(APPLICANTS_MAX));
        node_log(batch->node, _("%s asks to join. See \"krog-node pending\"."),
                 key_fingerprint(&errand->key).text);
    }
    errand->answer.waiting = true;
    return RULING_ANSWERED;
}

/*
 * Whether the errand has an unused invitation that is of use. Its limit, if it has one, replaces
 * the usual one, and either is raised to cover an old debt.
 */
static bool find_invitation(const struct batch *batch, const struct errand *errand,
                            struct amount *limit)
{
    if (!errand->has_invite)
        return false;
    SCOPED(rows) rows =
        db_query(batch->db,
                 "SELECT max(coalesce(credit, ?3), coalesce(-balance, 0))"
                 "  FROM invitations WHERE token = ?1 AND key IS NULL"
                 "  AND (balance IS NOT NULL OR NOT ?2)",
                 db_blob(errand->invite.bytes, INVITE_SIZE),
                 db_int(batch_member(batch, &errand->key) != NULL), db_amount(*limit));
    if (!rows_next(&rows))
        return false;
    *limit = rows_amount(&rows, 0);
    return true;
}

/* Someone who is a member already still gets the old balance that an invitation holds. */
static enum ruling use_invitation(struct batch *batch, struct errand *errand, struct amount limit)
{
    const struct line *member = batch_member(batch, &errand->key);
    if (member)
        limit.minor = max_int64(limit.minor, member->limit.minor);
    enum ruling ruling = book_member(batch, errand, member ? ENTRY_LIMIT : ENTRY_JOIN, limit);
    if (ruling == RULING_ANSWERED)
        db_run(batch->db, "UPDATE invitations SET key = ?2 WHERE token = ?1",
               db_blob(errand->invite.bytes, INVITE_SIZE), db_key(&errand->key));
    return ruling;
}

enum ruling rule_join(struct batch *batch, struct errand *errand)
{
    const struct policy *policy = batch_policy(batch);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    struct amount limit = policy->limit;
    if (find_invitation(batch, errand, &limit))
        return use_invitation(batch, errand, limit);

    int64_t joined = books_join(batch->db, &errand->key, NULL);
    if (batch_member(batch, &errand->key))
        return answer_booked(errand, joined);

    /* Even an open circle lets a former member back only by the operator's word. */
    if (policy->open && joined == 0)
        return book_member(batch, errand, ENTRY_JOIN, limit);
    return put_on_list(batch, errand);
}

enum ruling rule_attest(struct batch *batch, struct errand *errand)
{
    struct profile profile;
    if (!profile_from_event(&profile, errand->event))
        return answer_refused(errand, ERROR_BAD_REQUEST);
    if (!batch_member(batch, &profile.key))
        return answer_refused(errand, ERROR_NOT_MEMBER);

    const struct signer *witness = keyset_proposer(&batch->node->keyset);
    struct home_record home = {
        .pin = batch->node->pin, .member = profile.key, .words = profile.words};
    int64_t joined_at = 0;
    home.attestation.join = books_join(batch->db, &profile.key, &joined_at);
    home.attestation.since = ledger_day(batch->node->ledger, joined_at);
    home.attestation.signer = *signer_key(witness);
    struct digest message = home_record_message(&home);
    home.attestation.signature = signer_sign(witness, &message);

    errand->answer.attestation = home.attestation;
    return RULING_ANSWERED;
}

static enum ruling refuse_stranger(struct errand *errand)
{
    error_setf(&errand->answer.error, ERROR_NOT_MEMBER,
               _("%s isn't a member. See \"krog-node members\"."),
               key_fingerprint(&errand->key).text);
    return RULING_ANSWERED;
}

enum ruling rule_limit(struct batch *batch, struct errand *errand)
{
    const struct line *member = batch_member(batch, &errand->key);
    if (!member)
        return refuse_stranger(errand);
    if (member->limit.minor == errand->limit.minor)
        return answer_booked(errand, member->height);
    return book_member(batch, errand, ENTRY_LIMIT, errand->limit);
}

enum ruling rule_admit(struct batch *batch, struct errand *errand)
{
    if (batch_member(batch, &errand->key))
        return errand->has_limit ? rule_limit(batch, errand)
                                 : answer_booked(errand, books_join(batch->db, &errand->key, NULL));
    const struct policy *policy = batch_policy(batch);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    return book_member(batch, errand, ENTRY_JOIN,
                       errand->has_limit ? errand->limit : policy->limit);
}

static bool has_open_leg(const struct batch *batch, const struct key *payer)
{
    return db_number(batch->db,
                     "SELECT count(*) FROM open_legs WHERE json_extract(event, '$.pubkey') = ?1",
                     db_text(key_hex(payer).text)) > 0;
}

enum ruling rule_leave(struct batch *batch, struct errand *errand)
{
    struct account account = account_of_key(&errand->key);
    const struct line *line = builder_line(batch->builder, &account);
    if (!line)
        return refuse_stranger(errand);
    if (line->left)
        return answer_booked(errand, line->height);

    if (line->balance.minor != 0)
        error_setf(&errand->answer.error, ERROR_DECLINED,
                   _("A member leaves only at balance 0, and this one has %s %s. Have them settle "
                     "it first."),
                   amount_decimal(line->balance).text, batch->office->currency.code);
    else if (has_open_leg(batch, &errand->key))
        error_setf(&errand->answer.error, ERROR_DECLINED,
                   _("A payment of this member is on its way to another circle, and may come "
                     "back. Try again when it has ended."));
    else
        return book_member(batch, errand, ENTRY_LEAVE, line->limit);
    return RULING_ANSWERED;
}
