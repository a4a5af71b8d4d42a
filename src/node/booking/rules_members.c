/* Booking who is a member and with what limit, and attesting their names. */
#include "node/booking/rules.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "formats/amount_typed.h"
#include "node/admin/clearing.h"
#include "node/admin/register.h"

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
    if (db_run(batch->db, "INSERT OR IGNORE INTO applicants (key, asked_at) VALUES (?1, ?2)",
               db_key(&errand->key), db_int(batch->at))) {
        db_run(batch->db, "DELETE FROM applicants WHERE rowid <= last_insert_rowid() - ?1",
               db_int(APPLICANTS_MAX));
        batch_log_applicant(batch, &errand->key);
    }
    if (errand->has_invite)
        db_run(batch->db, "UPDATE applicants SET invite = ?2 WHERE key = ?1", db_key(&errand->key),
               db_key(&errand->invite));
    errand->answer.waiting = true;
    return RULING_ANSWERED;
}

/*
 * The join and the old balance are booked together, or neither is. Without the member's signature
 * for a debt, the limit must let them pay it to the clearing member, which is all that they may do.
 * Someone who is a member already gets the balance too, and keeps a limit that is higher.
 */
static enum ruling use_invitation(struct batch *batch, struct errand *errand,
                                  const struct invitation *invitation, struct amount limit)
{
    const struct line *member = batch_member(batch, &errand->key);
    const struct act *act = errand->act;
    if (act && act->opening.minor != invitation->remaining.minor) {
        errand->answer.needs_opening = true;
        errand->answer.opening = invitation->remaining;
        return RULING_ANSWERED;
    }
    if (!act)
        limit.minor = max_int64(limit.minor, -invitation->remaining.minor);
    if (member)
        limit.minor = max_int64(limit.minor, member->limit.minor);
    struct booking bookings[] = {
        {.type = member ? ENTRY_LIMIT : ENTRY_JOIN,
         .key = errand->key,
         .limit = limit,
         .has_invite = true,
         .invite = invitation->key},
        {.type = ENTRY_OPENING, .key = errand->key, .act = act, .act_event = errand->event},
    };
    return batch_book_all(batch, errand, bookings, act && act->opening.minor != 0 ? 2 : 1);
}

/* Whether the errand's invitation is open. If not, the answer says why, but to the one who used it.
 */
static bool find_invitation(const struct batch *batch, struct errand *errand,
                            struct invitation *invitation)
{
    enum invitation_state state = invitation_find(batch->db, &errand->invite, invitation)
                                      ? invitation_state(invitation, batch->at)
                                      : INVITATION_UNKNOWN;
    if (state != INVITATION_USED || !key_equal(&invitation->member, &errand->key))
        errand->answer.invitation = state;
    return state == INVITATION_OPEN;
}

enum ruling rule_join(struct batch *batch, struct errand *errand)
{
    const struct policy *policy = batch_policy(batch);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    const struct line *member = batch_member(batch, &errand->key);
    struct invitation invitation;
    if (errand->has_invite && find_invitation(batch, errand, &invitation)) {
        struct amount limit = invitation.has_limit ? invitation.limit : policy->limit;
        if (!member || invitation.is_imported || limit.minor > member->limit.minor)
            return use_invitation(batch, errand, &invitation, limit);
    }

    int64_t joined = books_join(batch->db, &errand->key, NULL);
    if (member)
        return answer_booked(errand, joined);

    /* Even an open circle lets a former member back only by the operator's word. */
    if (policy->open && joined == 0)
        return book_member(batch, errand, ENTRY_JOIN, policy->unasked_limit);
    return put_on_list(batch, errand);
}

/* Those that fit stay booked, also when the rest must wait for the next block. */
enum ruling rule_withdraw(struct batch *batch, struct errand *errand)
{
    size_t count;
    AUTO_FREE struct key *keys = invitations_to_withdraw(batch->db, &count);
    for (size_t i = 0; i < count; i++) {
        errand->key = keys[i];
        struct booking booking = {.type = ENTRY_WITHDRAW, .has_invite = true, .invite = keys[i]};
        if (batch_book(batch, errand, &booking) == RULING_NEXT_BLOCK)
            return RULING_NEXT_BLOCK;
    }
    return answer_booked(errand, batch->needs_block ? batch->height : batch->height - 1);
}

enum ruling rule_register(struct batch *batch, struct errand *errand)
{
    if (rule_withdraw(batch, errand) == RULING_NEXT_BLOCK)
        return RULING_NEXT_BLOCK;
    errand->answer.track = TRACK_NOTICES;
    errand->answer.position =
        register_write(batch->db, batch->keyset->clearing, &batch->office->pin.id, batch->at);
    return RULING_ANSWERED;
}

enum ruling rule_attest(struct batch *batch, struct errand *errand)
{
    struct profile profile;
    if (!profile_from_event(&profile, errand->event))
        return answer_refused(errand, ERROR_BAD_REQUEST);
    if (!batch_member(batch, &profile.key))
        return answer_refused(errand, ERROR_NOT_MEMBER);

    const struct signer *witness = keyset_proposer(batch->keyset);
    struct home_record home = {
        .pin = batch->office->pin, .member = profile.key, .words = profile.words};
    int64_t joined_at = 0;
    home.attestation.join = books_join(batch->db, &profile.key, &joined_at);
    home.attestation.since = ledger_day(batch->ledger, joined_at);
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
    else if (clearing_is_unsettled(batch->db, &errand->key))
        error_setf(&errand->answer.error, ERROR_DECLINED,
                   _("This member's old balance hasn't been settled. See \"krog-node status\"."));
    else if (has_open_leg(batch, &errand->key))
        error_setf(&errand->answer.error, ERROR_DECLINED,
                   _("A payment of this member is on its way to another circle, and may come "
                     "back. Try again when it has ended."));
    else
        return book_member(batch, errand, ENTRY_LEAVE, line->limit);
    return RULING_ANSWERED;
}
