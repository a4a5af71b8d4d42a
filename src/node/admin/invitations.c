#include "node/admin/invitations.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/links.h"

#include <sodium.h>

enum {
    REF_BYTES = 8
};

void invitation_store(struct db *db, struct invitation *invitation)
{
    uint8_t ref[REF_BYTES];
    randombytes_buf(invitation->token.bytes, INVITE_SIZE);
    randombytes_buf(ref, sizeof ref);
    if (invitation->is_imported)
        hex_encode(invitation->ref.text, ref, sizeof ref);
    db_run(
        db,
        "INSERT INTO invitations (token, name, credit, balance, ref) VALUES (?1, ?2, ?3, ?4, ?5)",
        db_blob(invitation->token.bytes, INVITE_SIZE), db_text(invitation->name),
        invitation->has_limit ? db_amount(invitation->limit) : db_text(NULL),
        invitation->is_imported ? db_amount(invitation->balance) : db_text(NULL),
        db_text(invitation->is_imported ? invitation->ref.text : NULL));
}

struct invitation *invitations_recall(struct db *db, size_t *count)
{
    struct invitation *invitations = NULL;
    *count = 0;
    SCOPED(rows) rows = db_query(db, "SELECT token, name, credit, key, balance, balance - carried,"
                                     "  ref FROM invitations ORDER BY rowid");
    while (rows_next(&rows)) {
        struct invitation invitation = {
            .has_limit = !rows_is_null(&rows, 2),
            .limit = rows_amount(&rows, 2),
            .is_used = !rows_is_null(&rows, 3),
            .member = rows_key(&rows, 3),
            .is_imported = !rows_is_null(&rows, 4),
            .balance = rows_amount(&rows, 4),
            .remaining = rows_amount(&rows, 5),
        };
        rows_blob(&rows, 0, invitation.token.bytes, INVITE_SIZE);
        text_copy(invitation.name, sizeof invitation.name, rows_text(&rows, 1));
        text_copy(invitation.ref.text, sizeof invitation.ref.text, rows_text(&rows, 6));
        ARRAY_PUSH(invitations, *count, invitation);
    }
    return invitations;
}

struct link invitation_link(const struct invitation *invitation, const struct office *office)
{
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    link.has_invite = true;
    link.invite = invitation->token;
    return link;
}

bool invitation_request(struct link *request, const struct invitation *invitation, struct db *db,
                        const struct office *office)
{
    if (invitation->remaining.minor >= 0)
        return false;
    SCOPED(rows) clearing = db_query(db, "SELECT key FROM clearing");
    if (!rows_next(&clearing))
        return false;
    struct link circle = link_of_office(office, LINK_HINTS_MAX);
    struct key receiver = rows_key(&clearing, 0);
    *request = link_to_member(&circle, &receiver);
    request->amount = amount_negated(invitation->remaining);
    request->ref = invitation->ref;
    text_copy(request->memo, sizeof request->memo, _("Old balance"));
    return true;
}
